// options: -Xmx32m -XX:MaxDirectMemorySize=8m

import static support.Support.*;

import java.lang.ref.*;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;

/** Finalizers run once and may resurrect; cleaners run, and free direct buffers. */
public class Finalization {
    static final Semaphore DONE = new Semaphore(0);
    static volatile Finalization resurrected;
    static Reference<Object> weak, phantom;
    final int[] payload = {42};

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
        resurrected = this;
        DONE.release();
        throw new IllegalStateException("ignored");
    }

    static void abandon() {
        Object object = new Finalization();
        weak = new WeakReference<>(object);
        phantom = new PhantomReference<>(object, null);
    }

    public static void main(String[] args) throws Throwable {
        abandon();
        System.gc();
        DONE.acquire();
        System.gc();
        show(resurrected.payload, weak.get(), phantom.refersTo(null));
        resurrected = null;
        await(() -> { System.gc(); return phantom.refersTo(null); });
        show(resurrected, DONE.availablePermits());

        Cleaner.create().register(new Object(), DONE::release);
        System.gc();
        DONE.acquire();
        long sum = 0;
        for (int i = 0; i < 40; i++) sum += ByteBuffer.allocateDirect(1 << 20).putInt(8, i).getInt(8);
        show(sum);
        attempt("past the limit", () -> ByteBuffer.allocateDirect(16 << 20));
    }
}
