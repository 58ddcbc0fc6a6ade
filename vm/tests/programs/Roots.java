// options: -Xmx32m

import static support.Support.*;

import java.lang.ref.*;

/** Each kind of root keeps its object, and follows it when it moves. */
public class Roots {
    static final ThreadLocal<int[]> LOCAL = new ThreadLocal<>();
    static int[] inStatic = {1};

    static int collect() { churn(12); System.gc(); return 0; }

    record Holder(Object first, int unused, Object second) {
        Holder { collect(); }
    }

    static synchronized void holdingTheClass() { collect(); }

    public static void main(String[] args) throws Throwable {
        int[] inLocal = {2};
        LOCAL.set(new int[] {3});
        int literalHash = System.identityHashCode("literal"), classHash = Roots[].class.hashCode();
        // The operands include an object whose constructor has not run.
        Holder holder = new Holder(new int[] {4}, collect(), new int[] {5});
        show(inStatic, inLocal, LOCAL.get(), holder.first(), holder.second());
        show(literalHash == System.identityHashCode("literal"), classHash == Roots[].class.hashCode());
        Reference<Object> monitor = new WeakReference<>(sink = new Object());
        synchronized (sink) {
            holdingTheClass();
            show(Thread.holdsLock(monitor.get()));
        }
        try {
            try { throw new Error("in flight"); } finally { collect(); }
        } catch (Error e) {
            show(e, e.getStackTrace());
        }
        // One slot holds a reference on one path and a number on the other.
        for (int i = 0; i < 2; i++) {
            if (i == 0) { Object reference = new int[] {6}; show(reference); }
            else { long number = 0x7fff_fff1_1234_5679L; show(number); }
            collect();
        }
    }
}
