import static support.Support.*;

import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.ThreadPoolExecutor.*;

/** ThreadPoolExecutor: growth, queues, rejection, keep-alive, futures, shutdown and the factories. */
public class ThreadPools {
    static ThreadPoolExecutor pool(int core, int max, BlockingQueue<Runnable> queue) {
        return new ThreadPoolExecutor(core, max, 5, TimeUnit.MILLISECONDS, queue);
    }

    static void saturate(BlockingQueue<Runnable> queue) throws Exception {
        ThreadPoolExecutor pool = pool(5, 10, queue);
        Semaphore gate = new Semaphore(0);
        for (int task = 1; task <= 16; task++) {
            attempt("task " + task, () -> pool.execute(gate::acquireUninterruptibly));
            show(pool.getPoolSize(), queue.size());
        }
        gate.release(16);
        await(() -> pool.getPoolSize() == 5);
        pool.setCorePoolSize(2);
        await(() -> pool.getPoolSize() == 2);
        pool.shutdown();
        show(pool.awaitTermination(1, TimeUnit.HOURS), pool.getCompletedTaskCount());
    }

    static void reject(RejectedExecutionHandler policy) {
        ThreadPoolExecutor pool = pool(1, 1, new ArrayBlockingQueue<>(1));
        pool.setRejectedExecutionHandler(policy);
        pool.submit(() -> new SynchronousQueue<>().take());
        Future<?> queued = pool.submit(() -> 1);
        attempt(policy.getClass().getName(), () -> pool.execute(() -> show("the caller ran it")));
        show(pool.shutdownNow().contains(queued));
    }

    public static void main(String[] args) throws Throwable {
        saturate(new ArrayBlockingQueue<>(5));
        saturate(new LinkedBlockingQueue<>());
        saturate(new SynchronousQueue<>());
        List.of(new AbortPolicy(), new CallerRunsPolicy(), new DiscardPolicy(),
            new DiscardOldestPolicy()).forEach(ThreadPools::reject);
        ThreadPoolExecutor eager = pool(3, 3, new LinkedBlockingQueue<>());
        show(eager.prestartAllCoreThreads());
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);
        show(timer.schedule(() -> "later", 5, TimeUnit.MILLISECONDS).get());
        show(timer.schedule(() -> "never", 1, TimeUnit.HOURS).cancel(true));
        for (ExecutorService pool : List.of(eager, timer, Executors.newCachedThreadPool(),
                Executors.newFixedThreadPool(2), Executors.newSingleThreadExecutor())) {
            show(CompletableFuture.supplyAsync(() -> 6, pool).thenApply(n -> n * 7).get());
            explain(() -> pool.submit(() -> 1 / args.length).get());
            pool.shutdown();
        }
        show(java.util.stream.IntStream.range(0, 10_000).parallel().sum());
    }
}
