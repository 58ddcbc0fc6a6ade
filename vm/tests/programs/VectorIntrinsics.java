import static support.Support.*;

import java.math.BigInteger;
import java.nio.*;
import java.nio.charset.*;
import java.util.*;

/** The intrinsics that work a vector at a time, at each length around one, and on long inputs. */
public class VectorIntrinsics {
    static final Random RANDOM = new Random(1);

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** What has been written counts, even if decoding then fails. */
    static int decoded(Base64.Decoder decoder, byte[] text) {
        byte[] bytes = new byte[text.length];
        Throwable failure = failureOf(() -> decoder.decode(text, bytes));
        return Arrays.hashCode(bytes) + String.valueOf(failure).hashCode();
    }

    static void base64(int length) {
        byte[] bytes = randomBytes(length);
        int sum = 0;
        for (var encoder : List.of(Base64.getEncoder(), Base64.getUrlEncoder().withoutPadding(), Base64.getMimeEncoder())) {
            byte[] text = encoder.encode(bytes);
            sum = 31 * sum + Arrays.hashCode(text);
            for (var decoder : List.of(Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()))
                sum = 31 * sum + decoded(decoder, text);
        }
        ByteBuffer text = Base64.getEncoder().encode(ByteBuffer.wrap(bytes, length / 3, length / 2));
        byte[] inPlace = Base64.getEncoder().encode(bytes);
        show(sum, Base64.getDecoder().decode(text).hashCode(), Base64.getDecoder().decode(inPlace, inPlace),
                Arrays.hashCode(inPlace));
    }

    static void strayLetters() {
        int sum = 0;
        for (int stray = 0; stray < 256; stray++) {
            for (int place = stray % 5; place < 72; place += 5) {
                byte[] text = Base64.getEncoder().encode(randomBytes(54));
                text[place] = (byte) stray;
                sum = 31 * sum + decoded(Base64.getDecoder(), text) + decoded(Base64.getMimeDecoder(), text);
            }
        }
        show(sum);
    }

    // Division and powers shift in place.
    static void shifts(int bytes) {
        BigInteger number = new BigInteger(randomBytes(bytes + 1));
        int sum = 0;
        for (int bits : new int[] {1, 7, 31, 32, 33, 95})
            sum = 31 * sum + number.shiftLeft(bits).hashCode() + 3 * number.shiftRight(bits).hashCode();
        if (bytes < 1000) {
            BigInteger other = new BigInteger(1, randomBytes(bytes / 2 + 1)).add(BigInteger.TWO);
            sum += number.divide(other).hashCode() + number.gcd(other).hashCode() + number.modPow(other, other).hashCode();
        }
        show(sum);
    }

    static void swappedCopies(int count) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(8 * count + 2).put(randomBytes(8 * count + 2)).position(1);
        char[] chars = new char[count];
        int[] ints = new int[count];
        long[] longs = new long[count];
        buffer.asCharBuffer().get(chars);
        buffer.asIntBuffer().get(ints);
        buffer.asLongBuffer().get(longs);
        buffer.position(0).asIntBuffer().put(ints);
        show(Arrays.hashCode(chars), Arrays.hashCode(ints), Arrays.hashCode(longs), buffer.hashCode());
    }

    /** Plain letters, but for one character. */
    static void texts(int length, int place, char odd) {
        char[] letters = new char[length];
        for (int i = 0; i < length; i++) letters[i] = (char) ('a' + i % 26);
        char[] chars = letters.clone();
        if (place < length) chars[place] = odd;
        String text = new String(chars);
        int sum = Arrays.hashCode(text.toCharArray()) + Arrays.mismatch(chars, letters);
        for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.US_ASCII, StandardCharsets.ISO_8859_1)) {
            ByteBuffer encoded = charset.encode(CharBuffer.wrap(chars));
            sum = 31 * sum + encoded.hashCode() + charset.decode(encoded).hashCode()
                    + new String(text.getBytes(charset), charset).hashCode();
        }
        show(sum);
    }

    public static void main(String[] args) {
        for (int length = 0; length < 120; length++) {
            base64(length);
            shifts(length);
            swappedCopies(length);
        }
        for (int place : new int[] {0, 7, 8, 63, 64, 127, 128, 200, 255, 256, 590, 599, 600})
            for (char odd : "\u007f\u0080\u00ff\u0100\u8000".toCharArray())
                for (int length : new int[] {64, 129, 600}) texts(length, place, odd);
        strayLetters();
        base64(600_001);
        shifts(100_000);
        shifts(1_100_000);
        swappedCopies(140_001);
    }
}
