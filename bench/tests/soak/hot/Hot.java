import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/**
 * What the programs of HotGenerator extend. A program runs in phases, and each brings inputs that the
 * one before has taught the compiler not to expect. "Hot FOLDER [PROGRAM]" runs a folder's programs
 * and compares their digests with those that HotSpot left there.
 */
public abstract class Hot {
    static final int PHASES = 3, ROUNDS = 2500;
    static final long[] EDGES = {0, 1, -1, 2, -2, 3, 7, 8, 31, 32, 33, 63, 64, 127, 128, -128, -129, 255, 256,
        32767, 32768, -32768, 65535, 65536, 1 << 30, Integer.MAX_VALUE, Integer.MAX_VALUE - 1,
        Integer.MAX_VALUE - 9, Integer.MIN_VALUE, Integer.MIN_VALUE + 1, Integer.MIN_VALUE + 9, 1L << 31,
        0xffffffffL, 1L << 32, 1L << 62, Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MIN_VALUE, Long.MIN_VALUE + 1};
    static final double[] REAL_EDGES = {0.0, -0.0, 1, -1, 0.5, -0.5, 2, 2.5, 0.49999999999999994, 0x1p31, -0x1p31,
        0x1p31 - 0.5, 0x1p63, -0x1p63, 0x1p24 + 1, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MAX_VALUE,
        Double.MIN_VALUE, Float.MAX_VALUE, Float.MIN_VALUE};

    public static class Cell implements Cloneable {
        boolean booleanField;
        byte byteField;
        char charField;
        short shortField;
        int intField;
        long longField;
        float floatField;
        double doubleField;
        volatile int shared;
        Cell next = this;
        Object any;

        Cell() {}

        Cell(int small, long large) {
            intField = small;
            longField = large;
        }

        Cell(Cell next, double real) {
            this.next = next;
            doubleField = real;
        }

        synchronized int add(int amount) {
            return intField += amount;
        }

        Cell copy() {
            try {
                return (Cell) clone();
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }

        long digest() {
            return (booleanField ? 1 : 0) + byteField * 3 + charField * 5 + shortField * 7 + intField * 11L
                    + longField * 13 + bits(floatField) * 17 + bits(doubleField) * 19 + shared * 23L;
        }
    }

    record Pair(int first, Cell second) {}

    interface Shape {
        int apply(int x);

        default long wide(long x, double y) {
            return x + (long) y;
        }
    }

    static class Plain implements Shape {
        public int apply(int x) {
            return x + 1;
        }
    }

    static class Counting extends Plain {
        int count;

        public int apply(int x) {
            return x ^ count++;
        }
    }

    static final class Failing extends Counting {
        public long wide(long x, double y) {
            return x / (int) y;
        }
    }

    static final class Thrown extends RuntimeException {
        final Cell cargo;

        Thrown(Cell cargo) {
            super(null, null, false, false);
            this.cargo = cargo;
        }
    }

    static final VarHandle INT_FIELD, LONG_FIELD, NEXT;
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle BYTES_AS_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle BYTES_AS_SHORTS =
            MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
    static final MethodHandle APPLY;
    static final sun.misc.Unsafe UNSAFE;
    static final long INT_OFFSET, NEXT_OFFSET, ELEMENTS = sun.misc.Unsafe.ARRAY_LONG_BASE_OFFSET;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            INT_FIELD = lookup.findVarHandle(Cell.class, "intField", int.class);
            LONG_FIELD = lookup.findVarHandle(Cell.class, "longField", long.class);
            NEXT = lookup.findVarHandle(Cell.class, "next", Cell.class);
            APPLY = lookup.findVirtual(Shape.class, "apply", MethodType.methodType(int.class, int.class));
            var instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (sun.misc.Unsafe) instance.get(null);
            INT_OFFSET = UNSAFE.objectFieldOffset(Cell.class.getDeclaredField("intField"));
            NEXT_OFFSET = UNSAFE.objectFieldOffset(Cell.class.getDeclaredField("next"));
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    private final SplittableRandom random = new SplittableRandom(1);
    private int tracesLeft;
    int phase, round;
    long digest;
    // Null only in `cells` and `objects`. The arrays never have over 15 elements.
    Cell cell = new Cell();
    Shape shape;
    byte[] bytes = {};
    char[] chars = {};
    short[] shorts = {};
    int[] ints = {};
    long[] longs = {};
    float[] floats = {};
    double[] doubles = {};
    Cell[] cells = {};
    Object[] objects = {};
    // Unsafe checks no index, so it gets an array of a known length.
    final long[] raw = new long[4];

    /** Runs ROUNDS rounds in one activation, which the compiler has to enter in a loop. */
    abstract void run() throws Throwable;

    private boolean surprises() {
        return phase > 0 && random.nextInt(phase == 1 ? 40 : 5) == 0;
    }

    long anyLong() {
        return surprises() ? EDGES[random.nextInt(EDGES.length)] : surprises() ? random.nextLong() : 1 + random.nextInt(99);
    }

    double anyDouble() {
        return surprises() ? REAL_EDGES[random.nextInt(REAL_EDGES.length)] : anyLong() / 4.0;
    }

    private int anyLength() {
        return surprises() && random.nextBoolean() ? random.nextInt(16) : 12;
    }

    private Shape anyShape() {
        return switch (phase == 0 ? 0 : random.nextInt(phase == 1 ? 2 : 4)) {
            case 0 -> new Plain();
            case 1 -> new Counting();
            case 2 -> new Failing();
            default -> x -> x * 3;
        };
    }

    Object anyObject() {
        return switch (surprises() ? random.nextInt(7) : 0) {
            case 0 -> new Cell((int) anyLong(), anyLong());
            case 1 -> anyShape();
            case 2 -> (int) anyLong();
            case 3 -> ints;
            case 4 -> cells;
            case 5 -> "text";
            default -> null;
        };
    }

    /** Takes what the program has left on the heap into the digest, and gives it new inputs. */
    void renew() {
        note(cell);
        note(Arrays.hashCode(new int[] {Arrays.hashCode(bytes), Arrays.hashCode(chars), Arrays.hashCode(shorts),
            Arrays.hashCode(ints), Arrays.hashCode(longs), Arrays.hashCode(floats), Arrays.hashCode(doubles),
            Arrays.hashCode(raw)}));
        Arrays.asList(cells).forEach(this::note);
        Arrays.asList(objects).forEach(this::note);
        cell = new Cell(new Cell((int) anyLong(), anyLong()), anyDouble());
        cell.any = anyObject();
        shape = anyShape();
        bytes = new byte[anyLength()];
        random.nextBytes(bytes);
        chars = Arrays.copyOf(chars, anyLength());
        shorts = Arrays.copyOf(shorts, anyLength());
        floats = Arrays.copyOf(floats, anyLength());
        Arrays.setAll(ints = new int[anyLength()], i -> (int) anyLong());
        Arrays.setAll(longs = new long[anyLength()], i -> anyLong());
        Arrays.setAll(doubles = new double[anyLength()], i -> anyDouble());
        Arrays.setAll(cells = new Cell[anyLength()], i -> surprises() && i % 4 == 0 ? null : new Cell(i, anyLong()));
        objects = surprises() ? cells : new Object[anyLength()];
        if (objects != cells) {
            Arrays.setAll(objects, i -> anyObject());
        }
    }

    // Which NaN an operation gives is not specified.
    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static IntUnaryOperator adder(int amount, Cell cell) {
        return x -> x + amount + cell.intField++;
    }

    void note(long value) {
        digest = Long.rotateLeft(digest, 5) * 31 + value;
    }

    void note(double value) {
        note(bits(value));
    }

    void note(boolean value) {
        note(value ? 1 : 2);
    }

    void note(Object value) {
        if (value instanceof Cell found) {
            note(found.digest() + (found.next == null ? 0 : found.next.intField));
        } else if (value instanceof Number number) {
            note(number.longValue());
        } else {
            note(value == null ? 0 : value instanceof Shape ? 1 : value.getClass().getName().length());
        }
    }

    /** Stack traces are slow to read, so only a sample of them counts. */
    void caught(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        note(thrown instanceof Thrown own ? own.cargo : thrown);
        if (round > ROUNDS - 200 && tracesLeft-- > 0) {
            for (StackTraceElement frame : thrown.getStackTrace()) {
                if (frame.getClassName().equals(getClass().getName())) {
                    note(frame.getLineNumber());
                }
            }
        }
    }

    /** The name and a digest for each phase. */
    static String outcome(Class<?> program) throws Throwable {
        Hot hot = (Hot) program.getConstructor().newInstance();
        StringBuilder outcome = new StringBuilder(program.getName());
        for (; hot.phase < PHASES; hot.phase++) {
            hot.tracesLeft = 20;
            hot.renew();
            hot.run();
            outcome.append(' ').append(Long.toHexString(hot.digest));
        }
        return outcome.toString();
    }

    public static void main(String[] args) throws Throwable {
        List<String> wrong = new ArrayList<>();
        for (String expected : Files.readAllLines(Path.of(args[0], "expected"))) {
            String name = expected.substring(0, expected.indexOf(' '));
            String actual = args.length == 1 || name.equals(args[1]) ? outcome(Class.forName(name)) : expected;
            if (!actual.equals(expected)) {
                wrong.add(name);
            }
        }
        if (!wrong.isEmpty()) {
            throw new AssertionError("not as on HotSpot: " + wrong);
        }
    }
}
