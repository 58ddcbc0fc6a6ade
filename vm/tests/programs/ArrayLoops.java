import static support.Support.*;

import java.nio.charset.StandardCharsets;
import java.util.*;

/** Hashing, decoding and searching, at each length around the width of the VM's loops. */
public class ArrayLoops {
    public static void main(String[] args) {
        Random random = new Random(1);
        for (int length = 0; length < 20; length++) {
            int[] ints = random.ints(length).toArray();
            byte[] bytes = new byte[length];
            short[] shorts = new short[length];
            char[] chars = new char[length];
            for (int i = 0; i < length; i++) {
                bytes[i] = (byte) ints[i];
                shorts[i] = (short) ints[i];
                chars[i] = (char) ints[i];
            }
            String text = "a".repeat(length) + "é" + "b".repeat(length % 9);
            show(Arrays.hashCode(ints), Arrays.hashCode(bytes), Arrays.hashCode(shorts), Arrays.hashCode(chars),
                new String(chars).hashCode(), new String(bytes, StandardCharsets.ISO_8859_1).hashCode(),
                new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).equals(text),
                text.indexOf('é'), text.indexOf('a', length - 1), text.indexOf('b', -5), text.indexOf('a', 99),
                text.indexOf('a' + 256));
        }
    }
}
