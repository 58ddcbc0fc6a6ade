package gclab.workloads.mutator;

import gclab.workloads.Team;
import gclab.workloads.Workload;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.LongAdder;

/** Far more threads than processors, which start, share a map, meet at a barrier and end. */
public final class ManyThreads extends Workload {
    public static void main(String[] args) throws Exception {
        new ManyThreads().launch(args);
    }

    private static final int THREADS = 100, ROUNDS = 5;

    @Override
    protected long run(int size) throws Exception {
        Map<Integer, LongAdder> counts = new ConcurrentHashMap<>();
        CyclicBarrier barrier = new CyclicBarrier(THREADS);
        int steps = size * 20;
        new Team() {
            @Override
            protected long work(int task) throws Exception {
                for (int round = 0; round < ROUNDS; round++) {
                    for (int i = 0; i < steps; i++) {
                        counts.computeIfAbsent((task + i) % 512, key -> new LongAdder()).increment();
                    }
                    barrier.await();
                }
                return 0;
            }
        }.run(THREADS, THREADS);
        long total = counts.values().stream().mapToLong(LongAdder::sum).sum();
        check(total == (long) THREADS * ROUNDS * steps, "an update was lost");
        return mix(total, counts.size());
    }
}
