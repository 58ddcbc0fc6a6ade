// options: -Xmx9g
// runs: full

import static support.Support.*;

/** Four gigabytes are live, so references and offsets pass 32 bits of bytes. */
public class HugeHeap {
    record Block(Block next, long[] words) {}

    public static void main(String[] args) throws Throwable {
        Block list = null;
        for (int i = 0; i < 1 << 20; i++) {
            list = new Block(list, new long[512]);
            list.words()[i % 512] = i;
        }
        System.gc();
        long sum = 0;
        for (int i = (1 << 20) - 1; list != null; list = list.next(), i--) sum += list.words()[i % 512];
        show(sum);
    }
}
