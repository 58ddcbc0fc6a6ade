package gclab.workloads.mutator;

import gclab.workloads.Workload;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Monitors, nested monitors, a ReentrantLock and an atomic, all on one thread. */
public final class Locks extends Workload {
    public static void main(String[] args) throws Exception {
        new Locks().launch(args);
    }

    private long count;

    private synchronized void increment() {
        count++;
    }

    @Override
    protected long run(int size) {
        Lock lock = new ReentrantLock();
        AtomicLong atomic = new AtomicLong();
        count = 0;
        for (int i = 0; i < size * 10_000; i++) {
            increment();
            synchronized (this) {
                increment();
            }
            lock.lock();
            try {
                atomic.addAndGet(2);
            } finally {
                lock.unlock();
            }
        }
        check(count == atomic.get(), "an update was lost");
        return count;
    }
}
