package gclab.workloads.scale;

import gclab.workloads.Workload;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntToLongFunction;

/**
 * The same amount of work whatever the SIZE, done by SIZE threads that are all alive at once. So
 * its time is a cost per unit. -Dpart=NAME runs one part alone.
 */
public final class Threads extends Workload {
    public static void main(String[] args) throws Exception {
        new Threads().launch(args);
    }

    private static final int STARTS = 1000;
    private static final int LISTS = 1_000_000;
    private static final int LIST_NODES = 16;
    private static final int ENTRIES = 2_000_000;
    private static final int HANDOVERS = 10_000;
    private static final int STACK_TRACES = 10_000;

    private record Node(int value, Node next) {}

    private final Object lock = new Object();
    private long entries;

    private interface Wait {
        void run() throws InterruptedException;
    }

    private static void await(Wait wait) {
        try {
            wait.run();
        } catch (InterruptedException unexpected) {
            check(false, "a thread was interrupted");
        }
    }

    /** Runs a task on each of so many threads, once all have started, and adds up the results. */
    private static long together(Thread[] threads, IntToLongFunction task) {
        CountDownLatch started = new CountDownLatch(1);
        long[] results = new long[threads.length];
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                await(started::await);
                results[index] = task.applyAsLong(index);
            });
            threads[i].start();
        }
        started.countDown();
        long sum = 0;
        for (int i = 0; i < threads.length; i++) {
            await(threads[i]::join);
            sum += results[i];
        }
        return sum;
    }

    private static long start(int index) {
        return 1;
    }

    private static long allocate(int lists) {
        Node[] recent = new Node[2];
        long sum = 0;
        for (int i = 0; i < lists; i++) {
            Node list = null;
            for (int value = 0; value < LIST_NODES; value++) {
                list = new Node(value, list);
            }
            recent[i % recent.length] = list;
            sum += recent[0].next.value;
        }
        return sum;
    }

    private long enter(int times) {
        for (int i = 0; i < times; i++) {
            synchronized (lock) {
                entries++;
            }
        }
        return times;
    }

    /** One turn goes round all the threads, which wait for it on one monitor. */
    private static final class Turn {
        private int waiting;
        private int left;
        private boolean isTaken;

        Turn(int handovers) {
            left = handovers;
        }

        synchronized long takePart(int threads) {
            long turns = 0;
            isTaken = ++waiting < threads;
            while (left > 0) {
                if (!isTaken) {
                    left--;
                    turns++;
                    notify();
                }
                await(this::wait);
                isTaken = false;
            }
            notifyAll();
            return turns;
        }
    }

    /** The first thread asks the others, which are waiting, where they are. */
    private static long inspect(Thread[] threads, int index, int traces, CountDownLatch done) {
        if (index > 0) {
            await(done::await);
            return 0;
        }
        for (int i = 0; i < traces; i++) {
            check(threads[i % threads.length].getStackTrace() != null, "a stack trace is missing");
        }
        done.countDown();
        return traces;
    }

    private static boolean runs(String part) {
        return System.getProperty("part", part).equals(part);
    }

    @Override
    protected long run(int size) {
        check(size > 1 && STARTS % size == 0, "SIZE divides " + STARTS + ", and is at least 2");
        Thread[] threads = new Thread[size];
        int rounds = STARTS / size;
        long sum = 0;
        // Each part starts as many threads in all, whatever the SIZE.
        for (int round = 0; round < rounds; round++) {
            if (runs("start")) {
                sum += together(threads, Threads::start);
            }
            if (runs("allocate")) {
                sum += together(threads, index -> allocate(LISTS / STARTS));
            }
            if (runs("enter")) {
                sum += together(threads, index -> enter(ENTRIES / STARTS));
            }
            if (runs("notify")) {
                Turn turn = new Turn(HANDOVERS / rounds);
                sum += together(threads, index -> turn.takePart(size));
            }
            if (runs("inspect")) {
                CountDownLatch done = new CountDownLatch(1);
                sum += together(threads, i -> inspect(threads, i, STACK_TRACES / rounds, done));
            }
        }
        return sum;
    }
}
