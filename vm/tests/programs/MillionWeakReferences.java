// options: -Xmx256m
// runs: full

import static support.Support.*;

import java.lang.ref.*;

/** One collection clears and enqueues exactly the dead half of a million weak references. */
public class MillionWeakReferences {
    public static void main(String[] args) throws Throwable {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object[] kept = new Object[1_000_000];
        Reference<?>[] references = new Reference<?>[kept.length];
        for (int i = 0; i < kept.length; i++) references[i] = new WeakReference<>(kept[i] = new Object(), queue);
        for (int i = 0; i < kept.length; i += 2) kept[i] = null;
        System.gc();
        int right = 0;
        for (int i = 0; i < kept.length; i++) if (references[i].get() == kept[i]) right++;
        for (int i = 0; i < kept.length / 2; i++) queue.remove();
        show(right, queue.poll());
    }
}
