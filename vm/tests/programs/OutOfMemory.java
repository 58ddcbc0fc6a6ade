// options: -Xmx16m
// collectors: all

import static support.Support.*;

import java.lang.ref.SoftReference;

/** OutOfMemoryError is catchable again and again, and comes only after soft references are cleared. */
public class OutOfMemory {
    static void fill(int length) {
        Object[] chain = null;
        while (true) chain = new Object[] {chain, new byte[length]};
    }

    public static void main(String[] args) throws Throwable {
        explain(() -> sink = new byte[64 << 20]);
        for (int length : new int[] {100, 5000, 200_000}) {
            SoftReference<byte[]> soft = new SoftReference<>(new byte[1000]);
            try {
                fill(length);
            } catch (OutOfMemoryError e) {
                show("caught", soft.get() == null);
            }
        }
        inParallel(3, () -> {
            try { fill(20_000); } catch (OutOfMemoryError expected) { sink = null; }
        });
        churn(32);
        show("recovered");
    }
}
