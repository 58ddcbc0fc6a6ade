import static support.Support.*;

/** Every int and long bytecode, on the values at the edges. */
public class IntegerArithmetic {
    static final int[] INTS = {0, 1, -1, 7, -7, 31, 32, 33, 64, 128, 65535, 1 << 31, ~(1 << 31)};
    static final long[] LONGS = {0, 1, -1, -7, 63, 64, 1L << 31, 1L << 32, 1L << 63, ~(1L << 63)};

    public static void main(String[] args) throws Throwable {
        for (int a : INTS) {
            show(-a, (byte) a, (int) (char) a, (short) a, (long) a, (float) a, (double) a);
            show(a == 0, a != 0, a < 0, a <= 0, a > 0, a >= 0, a < 7, 7 < a, a == 65535);
            show(a + 1, 5 - a, a * -3, a / -1, a % -1, a / 4, a % 4, a << 33, a >> -1, a >>> 32);
            int b = a;
            show(b++, ++b, b += 1000, b -= 32768, b + (b = 2) + b);
            for (int c : INTS) {
                show(a + c, a - c, a * c, a & c, a | c, a ^ c, a << c, a >> c, a >>> c);
                show(a == c, a != c, a < c, a <= c, a > c, a >= c);
                try { show(a / c); } catch (ArithmeticException e) { show(e); }
                try { show(a % c); } catch (ArithmeticException e) { show(e); }
            }
        }
        for (long a : LONGS) {
            show(-a, (int) a, (float) a, (double) a, a / -1, a % -1, a + 1, a << 65, a >>> 32);
            for (long c : LONGS) {
                show(a + c, a - c, a * c, a & c, a | c, a ^ c, a << c, a >> c, a >>> c);
                show(a == c, a != c, a < c, a <= c, a > c, a >= c, Math.multiplyHigh(a, c));
                show(Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.bitCount(a));
                try { show(a / c); } catch (ArithmeticException e) { show(e); }
                try { show(a % c); } catch (ArithmeticException e) { show(e); }
            }
        }
    }
}
