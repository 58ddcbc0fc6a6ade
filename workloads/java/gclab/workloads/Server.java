package gclab.workloads;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A shop on a ThreadPoolExecutor. Requests are due on a fixed schedule whatever the server does,
 * and latency counts from when a request was due, so the queue behind a pause shows. The schedule
 * sets the wall time: read this workload's latency and CPU time.
 */
public final class Server extends Workload {
    public static void main(String[] args) throws Exception {
        new Server().launch(args);
    }

    private static final int THREADS = 2;
    private static final long NANOS_BETWEEN_REQUESTS = 250_000;
    private static final int REQUESTS_PER_MEGABYTE = 160;
    private static final int ACCOUNTS_PER_REQUEST = 4;

    private final LatencyHistogram latencies = new LatencyHistogram();
    private volatile Error failure;

    private static int serve(int request, Account[] accounts) {
        Dice dice = new Dice(request);
        StringBuilder reply = new StringBuilder("request ").append(request);
        for (int i = 0; i < ACCOUNTS_PER_REQUEST; i++) {
            reply.append(' ').append(accounts[dice.roll(accounts.length)].placeOrder(dice));
        }
        return reply.toString().hashCode();
    }

    private Runnable newRequest(int request, long due, Account[] accounts, AtomicLong replies) {
        return new Runnable() {
            @Override
            public void run() {
                // Or each request in the queue would find out for itself that the heap is full.
                if (failure != null) {
                    return;
                }
                try {
                    // A sum does not depend on the order of the replies.
                    replies.addAndGet(serve(request, accounts));
                    if (!isWarmingUp()) {
                        latencies.record(System.nanoTime() - due);
                    }
                } catch (Error error) {
                    failure = error;
                }
            }
        };
    }

    @Override
    protected long run(int size) throws InterruptedException {
        Account[] accounts = Account.open(size);
        AtomicLong replies = new AtomicLong();
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                THREADS, THREADS, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        try {
            pool.prestartAllCoreThreads();
            long due = System.nanoTime();
            for (int i = 0; i < size * REQUESTS_PER_MEGABYTE && failure == null; i++) {
                due += NANOS_BETWEEN_REQUESTS;
                for (long early; (early = due - System.nanoTime()) > 0; ) {
                    LockSupport.parkNanos(early);
                }
                pool.execute(newRequest(i, due, accounts, replies));
            }
        } finally {
            pool.shutdown();
        }
        pool.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        if (failure != null) {
            throw failure;
        }
        return replies.get();
    }

    @Override
    protected void finish() {
        System.err.println("gclab: latency" + latencies);
    }
}
