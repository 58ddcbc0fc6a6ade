import static support.Support.attempt;
import static support.Support.explain;
import static support.Support.show;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;

/** The library methods that the VM does in C, on their edges and where they decline. */
public class Intrinsics {
    static final String[] TEXTS = {"", "a", "abcabc", "abcabd", "caf\u00e9 au lait", "\u20acuro", "abc\u20ac"};
    static final int[] PLACES = {-1, 0, 1, 3, 6, 7, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final double[] DOUBLES = {0.0, -0.0, 1, -1, 0.5, -2.5, 4, Double.NaN, 1 / 0.0, -1 / 0.0};

    static void strings() {
        for (String text : TEXTS) {
            char[] units = text.toCharArray();
            show(text.length(), text.hashCode(), new String(units).equals(text), text.equals(units),
                    new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).hashCode());
            for (String other : TEXTS) {
                StringBuilder builder = new StringBuilder(4).append(text).append('x').append(other);
                show(text.equals(other), text.compareTo(other), text.concat(other).hashCode(),
                        builder.append('\u20ac').append('y').append((String) null).toString().hashCode());
            }
            for (int place : PLACES) {
                explain(() -> show((int) text.charAt(place)));
                show(text.indexOf('c', place), text.indexOf(0x163, place), text.indexOf("ab", place),
                        text.indexOf("", place));
                attempt("chars", () -> text.getChars(0, text.length(), new char[8], place));
            }
        }
    }

    static void arrays() {
        Object[] arrays = {null, "text", new int[6], new long[6], new String[] {"a", null},
                new Object[] {"b", 1}, new Integer[2]};
        for (Object from : arrays)
            for (Object to : arrays) explain(() -> System.arraycopy(from, 0, to, 0, 2));
        for (int first : PLACES) {
            for (int second : PLACES) {
                int[] numbers = {1, 2, 3, 4, 5, 6};
                explain(() -> System.arraycopy(numbers, first, numbers, second, 3));
                explain(() -> System.arraycopy(numbers, 2, numbers, first, second));
                explain(() -> Arrays.fill(numbers, first, second, 9));
                explain(() -> show(Objects.checkIndex(first, second)));
                show(numbers);
            }
        }
        for (int length = 0; length < 20; length++) {
            char[] first = new char[19], second = new char[19];
            if (length < 19) second[length] = 0x100;
            CRC32C sum = new CRC32C();
            sum.update("a text of more than twenty bytes".getBytes(), 1, length);
            show(Arrays.mismatch(first, second), Arrays.equals(first, second), sum.getValue());
        }
        attempt("fill", () -> Arrays.fill((long[]) null, 1));
    }

    static void numbers() {
        for (double a : DOUBLES) {
            // The last place of these may differ between libraries.
            show((float) Math.sin(a), (float) Math.cos(a), (float) Math.tan(a), (float) Math.exp(a),
                    (float) Math.log(a), (float) Math.log10(a));
            show(Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a), Math.abs(a));
            for (double b : DOUBLES)
                show((float) Math.pow(a, b), Math.fma(a, b, 0.1), Math.fma((float) a, (float) b, 0.1f));
        }
        for (int a : PLACES) {
            long wide = (long) a << 20;
            show(Math.abs(a), Math.min(a, 2), Math.max(a, 2), Math.min(wide, 2), Math.max(wide, 2),
                    Math.multiplyHigh(wide, wide + 1), Integer.numberOfLeadingZeros(a),
                    Integer.numberOfTrailingZeros(a), Integer.bitCount(a), Integer.reverseBytes(a),
                    Long.numberOfLeadingZeros(wide), Long.numberOfTrailingZeros(wide),
                    Long.bitCount(wide), Long.reverseBytes(wide));
        }
    }

    interface Sized { long size(); }
    record Plain(long size) implements Sized {}
    record Doubled(long half) implements Sized { public long size() { return 2 * half; } }

    // The call is inlined for its first receiver, and must still serve the others.
    static void getters() {
        for (Sized sized : new Sized[] {new Plain(1L << 40), new Doubled(4), new Plain(5), null})
            explain(() -> show(sized.size()));
    }

    public static void main(String[] args) {
        strings();
        arrays();
        numbers();
        getters();
    }
}
