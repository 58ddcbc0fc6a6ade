// options: -Xmx8m
// compiles: allocate rescue

import static support.Support.*;

/** The heap is full, so an object that the compiler has taken apart, and whose lock it has elided, cannot be made. */
public class CompiledOutOfMemory {
    static final class Counter { int count; }

    static final Object shared = new Object();
    static Object[] hoard;
    static boolean fills;

    static void fillApart() {
        for (int length = 1 << 14; fills; length /= 128) {
            try {
                for (Object[] next; ; next[0] = hoard, hoard = next) next = new Object[length];
            } catch (OutOfMemoryError full) {
                if (length == 1) throw full;
            }
        }
    }

    static int allocate(int rounds) {
        Counter counter = new Counter();
        synchronized (shared) {
            synchronized (counter) {
                for (int i = 0; i < rounds; i++) {
                    hoard = new Object[] {fills ? hoard : null, null, null};
                    counter.count++;
                }
            }
        }
        return counter.count;
    }

    /** This handler does not need the object, so it has to run. */
    static int rescue() {
        try {
            Counter counter = new Counter();
            counter.count = 5;
            fillApart();
            return counter.count;
        } catch (OutOfMemoryError full) {
            hoard = null;
            return -1;
        }
    }

    public static void main(String[] args) throws Throwable {
        fills = true;
        heat(() -> { allocate(3); hoard = null; });
        fills = false;
        heat(() -> { allocate(3); rescue(); });
        fills = true;
        try {
            for (int i = 0; i < 70; i++) hoard = new Object[] {hoard, new byte[1 << 16]};
            allocate(Integer.MAX_VALUE);
        } catch (OutOfMemoryError full) {
            hoard = null;
            show("caught", Thread.holdsLock(shared));
        }
        show(rescue());
        fills = false;
        show(allocate(10), rescue());
        inParallel(1, () -> { synchronized (shared) { show("free"); } });
    }
}
