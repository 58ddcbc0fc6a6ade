package gclab.workloads;

/**
 * One tree lives throughout while others, from tiny to a quarter of the live heap, are built,
 * counted and dropped. It measures allocation and tracing with no mutation.
 */
public final class BinaryTrees extends Workload {
    public static void main(String[] args) throws Exception {
        new BinaryTrees().launch(args);
    }

    private static final int NODES_PER_MEGABYTE = MEGABYTE / 16;

    private static final class Node {
        final Node left;
        final Node right;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }

        int count() {
            return left == null ? 1 : 1 + left.count() + right.count();
        }
    }

    /** The number of nodes is odd, so that each has two children or none. */
    private static Node build(int nodes) {
        if (nodes == 1) {
            return new Node(null, null);
        }
        int leftNodes = nodes / 2 | 1;
        return new Node(build(leftNodes), build(nodes - 1 - leftNodes));
    }

    private static int count(Node tree, int expected) {
        int nodes = tree.count();
        check(nodes == expected, "a tree lost nodes");
        return nodes;
    }

    @Override
    protected long run(int size) {
        int live = size * NODES_PER_MEGABYTE;
        int largest = live / 4 - 1;
        Node lasting = build(live - largest);
        long checksum = 0;
        for (int nodes : new int[] {31, 511, 8191, largest}) {
            for (long built = 0; built < live * 3L / 2; built += nodes) {
                checksum = mix(checksum, count(build(nodes), nodes));
            }
        }
        return mix(checksum, count(lasting, live - largest));
    }
}
