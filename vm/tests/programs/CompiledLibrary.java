// compiles: describe length newArray copyOf toStrings grid cube fuse swap reflect

import static support.Support.*;

import java.lang.reflect.Method;
import java.util.*;

/** What the compiler builds in line for classes, copies, nested arrays and reflection, on its edges too. */
public class CompiledLibrary {
    static final Runnable HIDDEN = () -> {};
    static final Class<?>[] CLASSES = {Object.class, Integer.class, List.class, ArrayList.class, int.class,
            void.class, int[].class, List[].class, Map.Entry.class, Thread.State.class, HIDDEN.getClass()};
    static final Object[][] ARRAYS = {{}, {"a", null, "b"}, {"a", "b", 1, "c"}, new String[] {"x", "y"},
            new int[][] {{1}, null}, new Comparable<?>[] {"z", 2}, new String[70], null};
    static final double[] REALS = {0.1, -0.0, 0.0, 1 + 0x1p-52, -1, 3, Double.MIN_VALUE, 1 / 0.0, Double.NaN};
    static final Method CHAR_AT = method(CharSequence.class, "charAt", int.class);

    static Method method(Class<?> holder, String name, Class<?> parameter) {
        try {
            return holder.getMethod(name, parameter);
        } catch (NoSuchMethodException missing) {
            throw new IllegalStateException(missing);
        }
    }

    static Object describe(Class<?> type, Class<?> other) {
        return Arrays.asList(type.getSuperclass(), type.getModifiers(), type.isHidden(), other.isAssignableFrom(type),
                List.class.getSuperclass(), Object.class.getSuperclass(), int[].class.getSuperclass(),
                Map.Entry.class.getModifiers(), HIDDEN.getClass().isHidden());
    }

    static Object length(Object array) {
        return java.lang.reflect.Array.getLength(array) + java.lang.reflect.Array.getLength(REALS);
    }

    static Object newArray(Class<?> element, int length) {
        Object array = java.lang.reflect.Array.newInstance(element, length);
        return new Object[] {array.getClass() == element.arrayType(), array};
    }

    static Object copyOf(Object[] array, int length) {
        Object[] copy = Arrays.copyOf(array, length);
        return new Object[] {copy.getClass(), copy};
    }

    static Object toStrings(Object[] array) {
        CharSequence[] copy = new CharSequence[array.length + 1];
        try {
            System.arraycopy(array, 0, copy, 1, array.length);
        } catch (ArrayStoreException partly) {
            copy[0] = "failed";
        }
        return copy;
    }

    static Object grid(int width) {
        long[][] rows = new long[3][width];
        rows[1][width - 1] = 7;
        return rows;
    }

    static Object cube(int depth) {
        String[][][][] cube = new String[2][2][depth][];
        if (depth > 0) cube[1][0][0] = new String[] {"corner"};
        return new Object[] {cube, cube[0].getClass(), cube[0][0].getClass()};
    }

    static Object fuse(double a, double b, double c) {
        return List.of(Math.fma(a, b, c), Math.fma(a, a, a), Math.fma(c, 0.1, -b),
                Math.fma((float) a, (float) b, (float) c));
    }

    static Object swap(int bits) {
        return List.of((int) Short.reverseBytes((short) bits), (int) Character.reverseBytes((char) bits));
    }

    static Object reflect(Object receiver, Object index) throws Exception {
        return CHAR_AT.invoke(receiver, index);
    }

    interface Case { Object run(int round) throws Exception; }

    /** The first rounds are all usual, so that the rest meet code that has not expected them. */
    static void compare(String name, Case usual, Case any) {
        int sum = 0;
        for (int round = 0; round < 4500; round++) {
            Object result;
            try {
                result = (round < 1500 ? usual : any).run(round);
            } catch (Exception failure) {
                result = failure.getClass();
            }
            sum = 31 * sum + Arrays.deepToString(new Object[] {result}).hashCode();
        }
        show(name, sum);
    }

    public static void main(String[] args) {
        compare("classes", i -> describe(CLASSES[i % 4], Comparable.class), i -> describe(CLASSES[i % 11], CLASSES[i % 10]));
        Object[] things = {REALS, new byte[5], CLASSES, new Object(), 77, null};
        compare("lengths", i -> length(things[i % 3]), i -> length(things[i % 6]));
        Class<?>[] elements = {String.class, int[].class, boolean.class, byte.class, char.class, short.class,
                int.class, long.class, float.class, double.class, void.class, Thread.State.class, null};
        compare("new arrays", i -> newArray(elements[i % 2], 2), i -> newArray(elements[i % 13], i % 7 - 1));
        compare("copies", i -> copyOf(ARRAYS[1], i % 5), i -> copyOf(ARRAYS[i % 8], i % 1000 == 0 ? 70_000 : i % 61 - 1));
        compare("stores", i -> toStrings(ARRAYS[3]), i -> toStrings(ARRAYS[i % 8]));
        compare("grids", i -> grid(1 + i % 3), i -> grid(i % 5 - 1));
        compare("cubes", i -> cube(1), i -> cube(i % 4 - 1));
        compare("fma", i -> fuse(i, 0.1, -i / 10.0), i -> fuse(REALS[i % 9], REALS[i / 9 % 9], REALS[i / 81 % 9]));
        compare("swaps", i -> swap(i), i -> swap(i * -7919));
        Object[] receivers = {"text", new StringBuilder("more"), 1, null}, indices = {0, (short) 1, 9, 1L, null};
        compare("reflection", i -> reflect("text", i % 4), i -> reflect(receivers[i % 4], indices[i % 5]));
        for (int length = 0; length < 60; length++) {
            Integer[] numbers = new Integer[length], into = new Integer[length + 2];
            Arrays.setAll(numbers, i -> 1000 + i);
            System.arraycopy(numbers, 0, into, 1, length);
            show(Arrays.hashCode(into));
        }
    }
}
