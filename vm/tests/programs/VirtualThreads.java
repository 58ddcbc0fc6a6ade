// releases: 21 25

import static support.Support.*;

import java.lang.management.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Virtual threads run, block and end, and stay out of the lists of platform threads. */
public class VirtualThreads {
    static void blockIn(Thread.State state, Action action) throws InterruptedException {
        Thread thread = Thread.ofVirtual().name("blocked").start(() -> attempt("woken", action));
        await(() -> thread.getState() == state);
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        show(thread.isVirtual(), thread.isDaemon(), thread.getThreadGroup().getName(),
            Thread.getAllStackTraces().containsKey(thread), bean.getThreadInfo(thread.threadId()),
            Arrays.stream(bean.dumpAllThreads(false, false)).anyMatch(info -> info.getThreadName().equals("blocked")),
            Arrays.stream(thread.getStackTrace()).anyMatch(frame -> frame.getClassName().equals("VirtualThreads")));
        thread.interrupt();
        show(thread.join(Duration.ofMinutes(1)), thread.getState());
    }

    public static void main(String[] args) throws Throwable {
        show(Thread.currentThread().threadId(), Thread.currentThread().isVirtual());
        blockIn(Thread.State.TIMED_WAITING, () -> Thread.sleep(Duration.ofHours(1)));
        blockIn(Thread.State.WAITING, LockSupport::park);
        blockIn(Thread.State.WAITING, () -> { synchronized (args) { args.wait(); } });

        int count = 200;
        CountDownLatch allAlive = new CountDownLatch(count);
        ThreadLocal<int[]> own = new ThreadLocal<>();
        List<Future<Integer>> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                int number = i;
                results.add(executor.submit(() -> {
                    own.set(new int[] {number});
                    allAlive.countDown();
                    allAlive.await();
                    Thread.yield();
                    return own.get()[0];
                }));
            }
            System.gc();
        }
        show(results.stream().mapToInt(Future::resultNow).sum());
    }
}
