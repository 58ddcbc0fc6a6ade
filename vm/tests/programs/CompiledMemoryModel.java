// options: -Xmx32m
// compiles: awaitFlag awaitOpaque awaitLocked receive announce increment

import static support.Support.*;

import java.lang.invoke.*;
import java.util.concurrent.atomic.AtomicInteger;

/** No load is moved or reused across what orders it, and a volatile store comes before the load after it. */
public class CompiledMemoryModel {
    static final class Box { int data, plain; volatile int flag, first, second; }

    static final VarHandle PLAIN;

    static {
        try {
            PLAIN = MethodHandles.lookup().findVarHandle(Box.class, "plain", int.class);
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    static int awaitFlag(Box box, long rounds) {
        int before = box.data;
        for (long i = 0; i < rounds; i++) if (box.flag != 0) break;
        return Math.max(before, box.data);
    }

    static int awaitOpaque(Box box, long rounds) {
        for (long i = 0; i < rounds; i++) if ((int) PLAIN.getOpaque(box) != 0) return 1;
        return 0;
    }

    static int awaitLocked(Box box, long rounds) {
        for (long i = 0; i < rounds; i++) synchronized (box) { if (box.plain != 0) return 1; }
        return 0;
    }

    static int receive(Box box, long rounds) {
        int before = box.data;
        for (long i = 0; i < rounds; i++) if ((int) PLAIN.getAcquire(box) != 0) break;
        return Math.max(before, box.data);
    }

    interface Waiter { int await(Box box, long rounds); }

    static void signal(Waiter waiter) throws InterruptedException {
        Box set = new Box(), box = new Box();
        set.flag = set.plain = 1;
        heat(() -> { waiter.await(box, 4); waiter.await(set, 4); });
        Thread thread = start(() -> show(waiter.await(box, Long.MAX_VALUE)));
        Thread.sleep(10);
        synchronized (box) {
            box.data = 1;
            PLAIN.setVolatile(box, 1);
            box.flag = 1;
        }
        thread.join();
    }

    /** Dekker's test: at least one of two threads sees the other. */
    static int announce(Box box, boolean isFirst) {
        if (isFirst) {
            box.first = 1;
            return box.second;
        }
        box.second = 1;
        return box.first;
    }

    static void increment(Box box) {
        synchronized (box) { box.data++; }
        PLAIN.getAndAdd(box, 1);
    }

    public static void main(String[] args) throws Throwable {
        signal(CompiledMemoryModel::awaitFlag);
        signal(CompiledMemoryModel::awaitOpaque);
        signal(CompiledMemoryModel::awaitLocked);
        signal(CompiledMemoryModel::receive);

        heat(() -> { announce(new Box(), true); announce(new Box(), false); increment(new Box()); });
        Box[] boxes = new Box[20_000];
        java.util.Arrays.setAll(boxes, i -> new Box());
        int[][] seen = new int[2][boxes.length];
        AtomicInteger side = new AtomicInteger(), arrived = new AtomicInteger();
        Box counters = new Box();
        inParallel(2, () -> {
            int own = side.getAndIncrement();
            for (int i = 0; i < boxes.length; i++) {
                // The two keep in step if both have a processor, and do not wait for long if not.
                arrived.incrementAndGet();
                for (int spins = 0; spins < 500 && arrived.get() < 2 * i + 2; spins++) Thread.onSpinWait();
                seen[own][i] = announce(boxes[i], own == 0);
                increment(counters);
            }
        });
        show(java.util.stream.IntStream.range(0, boxes.length).filter(i -> seen[0][i] + seen[1][i] == 0).count(),
                counters.data, counters.plain);
    }
}
