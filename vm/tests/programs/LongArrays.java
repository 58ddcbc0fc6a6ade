// options: -Xmx64m

import static support.Support.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Copies, clones, fills and comparisons that go in pieces, while another thread has the arrays moved. */
public class LongArrays {
    static final int LENGTH = 300_001;
    static volatile boolean stop;

    static void numbers() {
        long[] numbers = new long[LENGTH];
        Arrays.setAll(numbers, index -> index * 31L);
        System.arraycopy(numbers, 0, numbers, 7, LENGTH - 7);
        System.arraycopy(numbers, 40_000, numbers, 3, LENGTH - 40_000);
        long[] copy = numbers.clone();
        Arrays.fill(numbers, 5, LENGTH - 5, -1);
        show(Arrays.hashCode(copy), Arrays.hashCode(numbers));
    }

    static void references() {
        Object[] objects = new Object[LENGTH];
        for (int index = 0; index < LENGTH; index += 101) objects[index] = "item" + index;
        System.arraycopy(objects, 0, objects, 70_000, LENGTH - 70_000);
        System.arraycopy(objects, 9, objects, 2, LENGTH - 9);
        Object[] copy = objects.clone();
        objects[LENGTH - 1000] = 1;
        String[] strings = new String[LENGTH];
        explain(() -> System.arraycopy(objects, 0, strings, 0, LENGTH));
        show(Arrays.hashCode(copy), Arrays.hashCode(strings));
    }

    static void memory() {
        int[] numbers = new int[LENGTH];
        Arrays.setAll(numbers, index -> index * 7);
        ByteBuffer direct = ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.BIG_ENDIAN);
        boolean isZeroed = direct.equals(ByteBuffer.allocate(4 * LENGTH));
        direct.asIntBuffer().put(numbers);
        direct.put(12, direct, 0, 4 * LENGTH - 12).position(20).compact().clear();
        byte[] bytes = new byte[4 * LENGTH];
        direct.get(bytes);
        show(isZeroed, Arrays.hashCode(bytes));
    }

    static void texts() {
        char[] units = new char[2 * LENGTH];
        for (int index = 0; index < units.length; index++) units[index] = (char) ('a' + index % 23);
        String narrow = new String(units);
        byte[] bytes = narrow.getBytes(StandardCharsets.UTF_8), other = bytes.clone();
        other[bytes.length - 700]++;
        units[units.length - 900] = '\u20ac';
        String wide = new String(units);
        int encodable = StandardCharsets.ISO_8859_1.encode(CharBuffer.wrap(units)).hashCode();
        show(Arrays.mismatch(bytes, other), Arrays.mismatch(narrow.toCharArray(), units), encodable,
             new StringBuilder(3 * LENGTH).append(narrow).append(wide).toString().hashCode());
    }

    public static void main(String[] args) throws Exception {
        Thread mover = start(() -> { while (!stop) churn(1); });
        for (int round = 0; round < 3; round++) {
            numbers();
            references();
            memory();
            texts();
        }
        stop = true;
        mover.join();
    }
}
