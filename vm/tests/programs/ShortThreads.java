// options: -Xmx32m
// collectors: all

import static support.Support.*;

import java.util.concurrent.atomic.AtomicLong;

/** Two thousand short-lived threads allocate, and leave nothing behind. */
public class ShortThreads {
    public static void main(String[] args) throws Throwable {
        AtomicLong total = new AtomicLong();
        ThreadLocal<byte[]> local = ThreadLocal.withInitial(() -> new byte[50_000]);
        for (int i = 0; i < 40; i++) inParallel(50, () -> total.addAndGet(local.get().length));
        show(total, Thread.activeCount());
    }
}
