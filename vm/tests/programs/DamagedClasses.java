import static support.Support.*;

import java.util.*;
import java.util.function.IntSupplier;

/** Changes one byte of a class file at a time, and prints the error, if any. Takes a seed and a count. */
public class DamagedClasses {
    /** Has a little of everything that the verifier looks at. */
    public static class Subject extends AbstractList<String> implements Runnable {
        static final long BIG = 1L << 40;
        private final int[][] grid = new int[2][3];
        private double sum;

        public Subject(boolean flag) { this(flag ? "a" : null, new Object()); }

        Subject(String text, Object other) { modCount = text == other ? 1 : 2; }

        @Override public int size() { return grid.length; }

        @Override public String get(int index) {
            switch (index) {
                case 0: case 1: case 2: return "small";
                default: break;
            }
            switch (index) {
                case 10: return new StringBuilder(index > 5 ? "x" : "y").append(BIG).toString();
                case 1000: throw new IllegalStateException();
                default: return String.valueOf(sum += index * 0.5f);
            }
        }

        @Override public void run() {
            long total = 0;
            for (int[] row : grid) {
                try {
                    synchronized (this) { total += row[0]++; }
                } catch (ArithmeticException | ArrayStoreException failure) {
                    Object any = total > 3 ? failure : new String[] {"z"};
                    if (any instanceof CharSequence) total = ((CharSequence) any).length();
                } finally {
                    sum = total;
                }
            }
        }
    }

    public record Pair(int left, List<String> right) {
        IntSupplier later() { return () -> (left + "" + right).length(); }
    }

    static String verdict(String name, byte[] bytes) {
        try {
            deploy(name, bytes).getDeclaredFields();
            return "links";
        } catch (LinkageError | ClassNotFoundException | SecurityException failure) {
            return System.getProperty("why") == null ? failure.getClass().getName() : failure.toString().split("\n")[0];
        }
    }

    public static void main(String[] args) {
        Random random = new Random(args.length > 0 ? Long.parseLong(args[0]) : 1);
        int count = args.length > 1 ? Integer.parseInt(args[1]) : 600;
        for (int version : new int[] {49, 50, 61, 0}) {
            String name = version == 0 ? "DamagedClasses$Pair" : "DamagedClasses$Subject";
            byte[] original = classFile(name);
            if (version != 0) original[7] = (byte) version;
            // Damage here breaks both constructors, and a VM may verify either first.
            String descriptor = "(Ljava/lang/String;Ljava/lang/Object;)V";
            int shared = new String(original, java.nio.charset.StandardCharsets.ISO_8859_1).indexOf(descriptor);
            for (int i = 0; i < count; i++) {
                byte[] bytes = original.clone();
                int at = 8 + random.nextInt(bytes.length - 8);
                bytes[at] = (byte) (random.nextBoolean() ? random.nextInt(256) : bytes[at] + random.nextInt(7) - 3);
                if (shared >= 0 && at >= shared && at < shared + descriptor.length()) continue;
                System.out.println(version + " " + at + " " + (bytes[at] & 255) + " " + verdict(name, bytes));
            }
        }
    }
}
