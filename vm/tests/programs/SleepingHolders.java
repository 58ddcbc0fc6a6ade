// options: -Xmx32m

import static support.Support.*;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.CountDownLatch;

/** Monitors that move while the threads that hold them, or wait on them, sleep. */
public class SleepingHolders {
    static void held() throws Exception {
        Object lock = new Object();
        CountDownLatch entered = new CountDownLatch(1), leave = new CountDownLatch(1);
        Thread holder = start(() -> { synchronized (lock) { entered.countDown(); leave.await(); } });
        entered.await();
        await(() -> holder.getState() == Thread.State.WAITING);
        churn(24);
        Thread rival = start(() -> { synchronized (lock) { sink = lock; } });
        await(() -> rival.getState() == Thread.State.BLOCKED || !rival.isAlive());
        churn(24);
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(rival.getId());
        show(rival.getState(), info != null && info.getLockOwnerId() == holder.getId());
        churn(24);
        leave.countDown();
        rival.join();
    }

    static void awaited() throws Exception {
        Object lock = new Object();
        Thread waiter = start(() -> { synchronized (lock) { lock.wait(600_000); } });
        await(() -> waiter.getState() == Thread.State.TIMED_WAITING);
        churn(24);
        synchronized (lock) {
            lock.notify();
            show(waiter.getState());
            churn(24);
        }
        waiter.join();
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 2; round++) {
            held();
            awaited();
        }
    }
}
