package gclab.workloads.mutator;

import gclab.workloads.Workload;

/**
 * The write barrier: stores into fields and array elements, among old objects that fit in the
 * processor's cache. Nothing is allocated, so no collection runs.
 */
public final class ReferenceStores extends Workload {
    public static void main(String[] args) throws Exception {
        new ReferenceStores().launch(args);
    }

    private static final int NODES = 1 << 12;
    private static final int ROUNDS_PER_UNIT = 50;

    private static final class Node {
        final int number;
        Node next;

        Node(int number) {
            this.number = number;
        }
    }

    private final Node[] nodes = new Node[NODES];
    private final Node[] shifted = new Node[NODES];

    @Override
    protected void prepare(int size) {
        for (int i = 0; i < NODES; i++) {
            nodes[i] = new Node(i);
        }
        System.gc();
    }

    private static void link(Node[] nodes, Node[] shifted, int distance) {
        for (int i = 0; i < NODES; i++) {
            Node target = nodes[(i + distance) % NODES];
            nodes[i].next = target;
            shifted[i] = target;
        }
    }

    @Override
    protected long run(int size) {
        long checksum = 0;
        for (int round = 0; round < size * ROUNDS_PER_UNIT; round++) {
            link(nodes, shifted, round);
            int probe = round % NODES;
            check(nodes[probe].next == shifted[probe], "a store was lost");
            checksum = mix(checksum, shifted[probe].number);
        }
        return checksum;
    }
}
