package gclab.workloads.heldout;

import gclab.workloads.Dice;
import gclab.workloads.Workload;

/** A persistent trie that keeps its latest versions. Every update copies a path of wide nodes. */
public final class VersionedMap extends Workload {
    public static void main(String[] args) throws Exception {
        new VersionedMap().launch(args);
    }

    private static final int KEYS_PER_MEGABYTE = MEGABYTE / 130;
    private static final int UPDATES_PER_KEY = 3;
    private static final int VERSIONS = 256;
    private static final int BITS = 4;
    private static final int MASK = (1 << BITS) - 1;

    private record Value(int key, long[] history) {}

    private static Object put(Object node, int shift, Value value) {
        if (shift < 0) {
            return value;
        }
        Object[] copy = node == null ? new Object[MASK + 1] : ((Object[]) node).clone();
        int index = value.key >> shift & MASK;
        copy[index] = put(copy[index], shift - BITS, value);
        return copy;
    }

    private static Value get(Object node, int shift, int key) {
        for (; shift >= 0 && node != null; shift -= BITS) {
            node = ((Object[]) node)[key >> shift & MASK];
        }
        return (Value) node;
    }

    @Override
    protected long run(int size) {
        int keys = size * KEYS_PER_MEGABYTE;
        int shift = (31 - Integer.numberOfLeadingZeros(keys)) / BITS * BITS;
        Object[] versions = new Object[VERSIONS];
        Object latest = null;
        Dice dice = new Dice(1);
        long checksum = 0;
        for (int i = 0; i < keys * UPDATES_PER_KEY; i++) {
            int key = i < keys ? i : dice.roll(keys);
            Value earlier = get(versions[dice.roll(VERSIONS)], shift, key);
            if (earlier != null) {
                check(earlier.key == key, "a value moved to another key");
                checksum = mix(checksum, earlier.history[0]);
            }
            Value value = new Value(key, new long[1 + dice.roll(20)]);
            value.history[0] = i;
            latest = put(latest, shift, value);
            versions[i % VERSIONS] = latest;
        }
        return checksum;
    }
}
