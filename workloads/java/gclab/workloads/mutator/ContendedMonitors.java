package gclab.workloads.mutator;

import gclab.workloads.Team;
import gclab.workloads.Workload;

/** Four threads that fight over one monitor. */
public final class ContendedMonitors extends Workload {
    public static void main(String[] args) throws Exception {
        new ContendedMonitors().launch(args);
    }

    private static final int THREADS = 4;

    private long count;

    private synchronized void increment() {
        count++;
    }

    @Override
    protected long run(int size) throws Exception {
        int increments = size * 20_000;
        count = 0;
        new Team() {
            @Override
            protected long work(int task) {
                for (int i = 0; i < increments; i++) {
                    increment();
                }
                return 0;
            }
        }.run(THREADS, THREADS);
        check(count == (long) THREADS * increments, "an update was lost");
        return count;
    }
}
