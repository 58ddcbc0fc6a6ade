package gclab.workloads;

import java.util.concurrent.locks.LockSupport;

/**
 * The shop of {@link Server} with a lasting store and a rate that can be swept: -Drate=N requests
 * are due each second, and each replaces one order. One thread keeps the schedule and serves it, so
 * that latency shows the collector and not a queue's hand-overs. Each order is checked as it goes.
 */
public final class StoreServer extends Workload {
    public static void main(String[] args) throws Exception {
        new StoreServer().launch(args);
    }

    private static final long SECOND = 1_000_000_000;
    private static final int SECONDS = 2;
    /** A sleep may overshoot by this much, so the rest of a wait is spent spinning. */
    private static final long SPIN_NANOS = 200_000;

    private final LatencyHistogram latencies = new LatencyHistogram();
    private final Dice dice = new Dice(0);
    private Account[] accounts;
    private int rate;

    @Override
    protected void prepare(int size) {
        rate = parse("-Drate", System.getProperty("rate", "50000"), 1, 100_000_000);
        accounts = Account.open(size);
    }

    private static void awaitTime(long due) {
        for (long early; (early = due - System.nanoTime()) > 0; ) {
            if (early > SPIN_NANOS) {
                LockSupport.parkNanos(early - SPIN_NANOS);
            }
        }
    }

    /** The result is the same at every rate. */
    @Override
    protected long run(int size) {
        long start = System.nanoTime();
        for (long request = 1; request <= (long) SECONDS * rate; request++) {
            long due = start + request * SECOND / rate;
            awaitTime(due);
            accounts[dice.roll(accounts.length)].placeOrder(dice);
            if (!isWarmingUp()) {
                latencies.record(System.nanoTime() - due);
            }
        }
        return accounts.length;
    }

    @Override
    protected void finish() {
        System.err.println("gclab: latency" + latencies);
    }
}
