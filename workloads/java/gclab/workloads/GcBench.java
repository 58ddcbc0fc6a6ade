package gclab.workloads;

/**
 * In the manner of Ellis, Kovac and Boehm's GCBench: beside lasting trees and a large array of
 * doubles, trees of many depths are built both ways. Top-down building stores young objects into
 * older ones, and bottom-up building never does.
 */
public final class GcBench extends Workload {
    public static void main(String[] args) throws Exception {
        new GcBench().launch(args);
    }

    /** A tree of this depth takes three quarters of a megabyte. */
    private static final int LASTING_DEPTH = 14;
    private static final int DOUBLES_PER_MEGABYTE = MEGABYTE / 4 / Double.BYTES;

    private static final class Node {
        Node left;
        Node right;
        long depth;
    }

    private static Node topDown(Node node, int depth) {
        node.depth = depth;
        if (depth > 0) {
            node.left = new Node();
            node.right = new Node();
            topDown(node.left, depth - 1);
            topDown(node.right, depth - 1);
        }
        return node;
    }

    private static Node bottomUp(int depth) {
        if (depth == 0) {
            return new Node();
        }
        Node left = bottomUp(depth - 1);
        Node right = bottomUp(depth - 1);
        Node node = new Node();
        node.left = left;
        node.right = right;
        node.depth = depth;
        return node;
    }

    /** Follows the path that the bits spell, and checks the depths on the way. */
    private static long descend(Node node, int depth, int path) {
        long sum = 0;
        for (; node != null; node = (path >> depth-- & 1) == 0 ? node.left : node.right) {
            check(node.depth == depth, "a node has the wrong depth");
            sum += depth;
        }
        check(depth == -1, "a branch is cut short");
        return sum;
    }

    @Override
    protected long run(int size) {
        Node[] lasting = new Node[size];
        for (int i = 0; i < size; i++) {
            lasting[i] = topDown(new Node(), LASTING_DEPTH);
        }
        double[] array = new double[size * DOUBLES_PER_MEGABYTE];
        for (int i = 0; i < array.length; i += 16) {
            array[i] = 1.0 / (i + 1);
        }

        long checksum = 0;
        for (int depth = 4; depth <= LASTING_DEPTH; depth += 2) {
            for (int i = 0; i < (3 * size << LASTING_DEPTH - depth); i++) {
                Node tree = (i + depth / 2) % 2 == 0 ? topDown(new Node(), depth) : bottomUp(depth);
                checksum = mix(checksum, descend(tree, depth, i));
            }
        }

        for (int i = 0; i < 64 * size; i++) {
            checksum = mix(checksum, descend(lasting[i % size], LASTING_DEPTH, i * 257));
        }
        for (int i = 0; i < array.length; i += 1024) {
            check(array[i] == 1.0 / (i + 1), "the array changed");
        }
        return checksum;
    }
}
