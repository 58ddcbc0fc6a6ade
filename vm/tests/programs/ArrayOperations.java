import static support.Support.*;

/** Array creation, access, covariance, cloning and copying, with their exceptions. */
public class ArrayOperations {
    static float halveFirst(float[] array) { return array[0] /= 2; }

    public static void main(String[] args) throws Throwable {
        show(new boolean[1], new byte[] {-1}, new short[] {-1}, new char[] {'x'}, new float[1]);
        show(new long[2][1][], new double[2][0][3], new String[1][2]);
        short[] shorts = {Short.MAX_VALUE};
        char[] chars = {0};
        byte[] bytes = {Byte.MAX_VALUE};
        show(halveFirst(new float[] {3}), ++shorts[0], shorts[0] + 0, --chars[0] + 0, chars[0] + 0, ++bytes[0], bytes[0] + 0);
        long[] longs = {1, 2, 3, 4, 5};
        show(longs[1]++, longs[2] += 5, longs.clone());
        System.arraycopy(longs, 0, longs, 1, 4);
        show(longs);
        System.arraycopy(longs, 2, longs, 0, 3);
        show(longs);
        Object[] strings = new String[3];
        Object nested = new int[0][];
        show(nested instanceof Object[], nested instanceof Cloneable[], nested instanceof long[][]);
        show(strings instanceof Comparable[], nested instanceof java.io.Serializable);
        explain(() -> strings[0] = 1);
        explain(() -> longs[5] = 1);
        explain(() -> sink = strings[-1]);
        explain(() -> sink = new int[-1]);
        explain(() -> sink = new int[0][-2]);
        explain(() -> sink = (String) nested);
        attempt("mixed", () -> System.arraycopy(new Object[] {"a", 1, "c"}, 0, strings, 0, 3));
        show(strings);
        attempt("kinds", () -> System.arraycopy(longs, 0, new int[5], 0, 0));
        attempt("overflow", () -> System.arraycopy(longs, 1, longs, 1, Integer.MAX_VALUE));
        attempt("empty at the end", () -> System.arraycopy(longs, 5, longs, 5, 0));
        attempt("null", () -> System.arraycopy(null, 0, longs, 0, 0));
        attempt("too long", () -> sink = new long[Integer.MAX_VALUE]);
    }
}
