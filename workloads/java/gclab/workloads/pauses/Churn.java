package gclab.workloads.pauses;

import gclab.workloads.Dice;
import gclab.workloads.Workload;

/**
 * Allocates as fast as it can beside a store of lists, which it slowly replaces, so that every
 * region ends up with both garbage and survivors. A subclass adds what might lengthen a pause.
 */
abstract class Churn extends Workload {
    private static final int LIST_NODES = 16;
    private static final int LISTS_PER_MEGABYTE = MEGABYTE / (LIST_NODES * 64 + 4);
    /** One list in this many goes into the store. */
    private static final int KEPT_PART = 8;
    /** An iteration allocates the store's size this many times. */
    private static final int TURNOVER = 12;

    private record Node(int value, byte[] data, Node next) {}

    private Node[] store;

    private static Node newList(int value) {
        Node list = null;
        for (int i = 0; i < LIST_NODES; i++) {
            list = new Node(value, new byte[28], list);
        }
        return list;
    }

    private static long sumOf(Node list) {
        long sum = 0;
        for (Node node = list; node != null; node = node.next) {
            sum += node.value + node.data.length;
        }
        return sum;
    }

    protected final void fillStore(int megabytes) {
        store = new Node[megabytes * LISTS_PER_MEGABYTE];
        for (int i = 0; i < store.length; i++) {
            store[i] = newList(i);
        }
    }

    /** Is called with each list that is replaced. */
    protected void onReplace(Dice dice) throws Exception {}

    @Override
    protected final long run(int size) throws Exception {
        Dice dice = new Dice(size);
        Node[] recent = new Node[KEPT_PART];
        long checksum = 0;
        for (long round = 0; round < (long) store.length * TURNOVER / KEPT_PART; round++) {
            int index = dice.roll(store.length);
            for (int i = 0; i < KEPT_PART; i++) {
                recent[i] = newList(index);
            }
            long sum = sumOf(store[index]);
            store[index] = recent[dice.roll(KEPT_PART)];
            check(sum == sumOf(store[index]), "a list changed");
            checksum = mix(checksum, sum);
            onReplace(dice);
        }
        return checksum;
    }
}
