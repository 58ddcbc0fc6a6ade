package gclab.workloads;

import java.util.ArrayList;
import java.util.List;

/**
 * Decides when a workload has stopped speeding up: the last third of its warm-up brought no faster
 * iteration, and the compiler was nearly idle in it. A level stretch alone proves little, as the
 * compiler may still be busy with the method that matters.
 */
public final class WarmUp {
    private static final double LEAST_GAIN = 0.02;
    private static final double IDLE_SHARE = 0.03;
    private static final int FEWEST_RECENT = 2;

    private record Iteration(long nanos, long compileNanos) {}

    private final List<Iteration> iterations = new ArrayList<>();
    private final long limitNanos;
    private long elapsedNanos;

    public WarmUp(long limitNanos) {
        this.limitNanos = limitNanos;
    }

    public void record(long nanos, long compileNanos) {
        iterations.add(new Iteration(nanos, compileNanos));
        elapsedNanos += nanos;
    }

    /** It is over when it is steady, or when another iteration would pass the limit. */
    public boolean isOver() {
        return !iterations.isEmpty()
                && (elapsedNanos + iterations.get(iterations.size() - 1).nanos > limitNanos
                        || isSteady());
    }

    private boolean isSteady() {
        long wanted = Math.max(elapsedNanos / 3, limitNanos / 10);
        long recentNanos = 0;
        long compileNanos = 0;
        int split = iterations.size();
        while (split > 0 && (recentNanos < wanted || iterations.size() - split < FEWEST_RECENT)) {
            split--;
            recentNanos += iterations.get(split).nanos;
            compileNanos += iterations.get(split).compileNanos;
        }
        return split > 0
                && compileNanos <= IDLE_SHARE * recentNanos
                && fastest(split, iterations.size()) >= (1 - LEAST_GAIN) * fastest(0, split);
    }

    private long fastest(int from, int to) {
        long least = Long.MAX_VALUE;
        for (int i = from; i < to; i++) {
            least = Math.min(least, iterations.get(i).nanos);
        }
        return least;
    }
}
