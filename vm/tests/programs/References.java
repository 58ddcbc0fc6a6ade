// options: -Xmx32m
// collectors: all

import static support.Support.*;

import java.lang.ref.*;
import java.util.*;

/** Soft, weak and phantom references with their queues; cycles; weakly held interned strings. */
public class References {
    static Object cycle() {
        Object[] first = new Object[1];
        first[0] = new Object[] {first};
        return first;
    }

    public static void main(String[] args) throws Throwable {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object strong = new Object();
        Reference<Object> kept = new WeakReference<>(strong, queue);
        Reference<Object> soft = new SoftReference<>(new Object(), queue);
        Reference<Object> behindSoft = new WeakReference<>(soft.get());
        Reference<Object> weak = new WeakReference<>(cycle(), queue);
        Reference<Object> phantom = new PhantomReference<>(cycle(), queue);
        Reference<Object> interned = new WeakReference<>(Long.toString(1L << 50).intern());
        System.gc();
        show(kept.get() == strong, soft.get() != null, behindSoft.get() != null);
        show(weak.get(), phantom.get(), phantom.refersTo(null), interned.get());
        show(Set.of(queue.remove(), queue.remove()).equals(Set.of(weak, phantom)), queue.poll());
        show(kept.enqueue(), kept.get(), queue.poll() == kept);

        List<Reference<byte[]>> arrays = new ArrayList<>();
        for (int i = 0; i < 1000; i++) arrays.add(new WeakReference<>(new byte[1 << 20]));
        for (int i = 0; i < 100; i++) arrays.add(new SoftReference<>(new byte[1 << 20]));
        for (int i = 0; i < 100; i++) ((Object[]) (sink = cycle()))[0] = new Object[] {sink, new byte[1 << 20]};
        show(arrays.size());
    }
}
