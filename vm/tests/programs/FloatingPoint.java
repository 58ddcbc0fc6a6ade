import static support.Support.*;

/** Every float and double bytecode, with NaN, infinities, signed zeros and saturation. */
public class FloatingPoint {
    static final double[] VALUES = {0.0, -0.0, 1, -1.5, 2.5, 0.1, 0x1p31, -0x1p31 - 1, 0x1p63, -1e19,
        Float.MIN_VALUE, Double.MIN_VALUE, Double.MAX_VALUE, 1 / 0.0, -1 / 0.0, Double.NaN};

    public static void main(String[] args) throws Throwable {
        for (double a : VALUES) {
            float x = (float) a;
            show(-a, (int) a, (long) a, x, -x, (int) x, (long) x, (double) x, (int) (char) a);
            show(Math.sqrt(a), Math.abs(a), Math.floor(a), Math.ceil(a), Math.rint(a), Math.round(a));
            show(StrictMath.sin(a), StrictMath.log(a), StrictMath.exp(a), Double.doubleToLongBits(a));
            for (double b : VALUES) {
                float y = (float) b;
                show(a + b, a - b, a * b, a / b, a % b, a == b, a != b, a < b, a <= b, a > b, a >= b);
                show(x + y, x - y, x * y, x / y, x % y, x == y, x != y, x < y, x <= y, x > y, x >= y);
                show(Math.min(a, b), Math.max(x, y), !(a < b), !(x >= y), a * b + 0.1);
            }
        }
    }
}
