package gclab.workloads;

/** Counts durations in buckets that are within 1% of them. Recording allocates nothing. */
public final class LatencyHistogram {
    /** A bucket is a duration's leading bits, and how many bits were dropped after them. */
    private static final int LEADING_BITS = 8;

    private final long[] counts = new long[Long.SIZE << LEADING_BITS];

    public synchronized void record(long nanos) {
        int dropped = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(nanos) - LEADING_BITS);
        counts[dropped << LEADING_BITS | (int) (nanos >> dropped)]++;
    }

    /** Gives " NANOS:COUNT" for each bucket in use, by its middle, in rising order. */
    @Override
    public synchronized String toString() {
        StringBuilder text = new StringBuilder();
        for (int bucket = 0; bucket < counts.length; bucket++) {
            if (counts[bucket] > 0) {
                long leading = bucket & (1 << LEADING_BITS) - 1;
                long middle = (2 * leading + 1 << (bucket >> LEADING_BITS)) / 2;
                text.append(' ').append(middle).append(':').append(counts[bucket]);
            }
        }
        return text.toString();
    }
}
