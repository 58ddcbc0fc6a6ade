// compiles: count countDown countByFours smooth rotate divide relink

/** A loop that does several rounds at a time does just the rounds that it was written to do. */
public class CompiledUnrolling {
    static long count(int start, int limit) {
        long sum = 0;
        for (int i = start; i < limit; i++) sum = sum * 31 + i;
        return sum;
    }

    static long countDown(int start, int limit) {
        long sum = 0;
        for (int i = start; i > limit; i--) sum = sum * 31 + i;
        return sum;
    }

    static long countByFours(int start, int limit) {
        long sum = 0;
        for (int i = start; i < limit; i += 4) sum = sum * 31 + i;
        return sum;
    }

    /** Each round reads what the one before has written, through either name of the array. */
    static void smooth(int[] to, int[] from, int end) {
        for (int i = 1; i < end; i++) to[i] = from[i - 1] * 3 + from[i + 1];
    }

    /** Each variable's next value is another's present one. */
    static int rotate(int rounds) {
        int a = 1, b = 2, c = 3;
        for (int i = 0; i < rounds; i++) {
            int first = a;
            a = b;
            b = c;
            c = first;
        }
        return a * 100 + b * 10 + c;
    }

    /** A zero sends it back to the interpreter in the middle of the rounds. */
    static String divide(long[] numbers) {
        int i = 0;
        long sum = 0;
        try {
            for (; i < numbers.length; i++) sum += numbers[i] = 1000 / numbers[i];
        } catch (ArithmeticException e) {
            return "stopped at " + i + " with " + sum;
        }
        return "sum " + sum;
    }

    static void relink(Object[] to, Object[] from) {
        for (int i = 0; i < to.length; i++) to[i] = from[i];
    }

    static long[] ones(int length) {
        long[] numbers = new long[length];
        java.util.Arrays.fill(numbers, 1);
        return numbers;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3000; i++) {
            count(0, 100);
            countDown(100, 0);
            countByFours(0, 400);
            smooth(new int[100], new int[100], 99);
            rotate(100);
            divide(ones(100));
            relink(new Object[100], new Object[100]);
        }
        Object[] old = new Object[3000];
        System.gc();
        for (int n = 0; n < 20; n++) {
            int min = Integer.MIN_VALUE, max = Integer.MAX_VALUE;
            System.out.println(count(0, n) + " " + count(max - n, max) + " " + count(min, min + n));
            System.out.println(countDown(n, 0) + " " + countDown(min + n, min) + " " + countDown(max, max - n));
            System.out.println(countByFours(0, 3 * n) + " " + countByFours(max - 4 * n, max) + " " + rotate(n));
            int[] array = new int[n + 1];
            java.util.Arrays.setAll(array, i -> i * i + 1);
            smooth(array, array, n);
            long[] numbers = ones(20);
            numbers[n] = 0;
            System.out.println(divide(numbers) + java.util.Arrays.toString(numbers) + java.util.Arrays.toString(array));
            Object[] young = new Object[old.length];
            java.util.Arrays.setAll(young, i -> "item " + i);
            relink(old, young);
            young = null;
            for (int i = 0; i < 2000; i++) sink = new byte[1000];
            System.out.println(java.util.Arrays.hashCode(old));
        }
    }

    static Object sink;
}
