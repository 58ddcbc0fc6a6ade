package gclab.workloads;

/**
 * Sleator and Tarjan's splay tree, with a payload on each node. Every access rewrites the path that
 * it takes, so old objects are mutated all the time, and nodes die at random ages.
 */
public final class Splay extends Workload {
    public static void main(String[] args) throws Exception {
        new Splay().launch(args);
    }

    private static final int NODES_PER_MEGABYTE = MEGABYTE / 448;
    private static final int REPLACEMENTS_PER_NODE = 3;

    private record Leaf(int[] numbers, int key) {}

    private record Pair(Object first, Object second) {}

    private static final class Node {
        final int key;
        final Object payload;
        Node left;
        Node right;

        Node(int key, Object payload) {
            this.key = key;
            this.payload = payload;
        }
    }

    private static Object payload(int depth, int key) {
        if (depth == 0) {
            return new Leaf(new int[16], key);
        }
        return new Pair(payload(depth - 1, key), payload(depth - 1, key));
    }

    private static int keyIn(Object payload) {
        return payload instanceof Pair pair ? keyIn(pair.second()) : ((Leaf) payload).key();
    }

    /** Returns the tree with the key, or a neighbour of it, at the root. */
    private static Node splay(Node node, int key) {
        Node header = new Node(0, null);
        Node lastLess = header;
        Node lastGreater = header;
        while (key != node.key) {
            if (key < node.key) {
                if (node.left != null && key < node.left.key) {
                    Node child = node.left;
                    node.left = child.right;
                    child.right = node;
                    node = child;
                }
                if (node.left == null) {
                    break;
                }
                lastGreater.left = node;
                lastGreater = node;
                node = node.left;
            } else {
                if (node.right != null && key > node.right.key) {
                    Node child = node.right;
                    node.right = child.left;
                    child.left = node;
                    node = child;
                }
                if (node.right == null) {
                    break;
                }
                lastLess.right = node;
                lastLess = node;
                node = node.right;
            }
        }
        lastLess.right = node.left;
        lastGreater.left = node.right;
        node.left = header.right;
        node.right = header.left;
        return node;
    }

    /** Equal keys are allowed. */
    private static Node insert(Node root, int key) {
        Node node = new Node(key, payload(2, key));
        root = splay(root, key);
        if (key < root.key) {
            node.left = root.left;
            node.right = root;
            root.left = null;
        } else {
            node.right = root.right;
            node.left = root;
            root.right = null;
        }
        return node;
    }

    private static Node withoutRoot(Node root) {
        if (root.left == null) {
            return root.right;
        }
        Node greatest = splay(root.left, Integer.MAX_VALUE);
        greatest.right = root.right;
        return greatest;
    }

    @Override
    protected long run(int size) {
        int nodes = size * NODES_PER_MEGABYTE;
        Dice dice = new Dice(1);
        Node root = new Node(0, payload(2, 0));
        for (int i = 1; i < nodes; i++) {
            root = insert(root, dice.roll(Integer.MAX_VALUE));
        }
        long checksum = 0;
        for (int i = 0; i < nodes * REPLACEMENTS_PER_NODE; i++) {
            root = splay(root, dice.roll(Integer.MAX_VALUE));
            check(keyIn(root.payload) == root.key, "a node has another's payload");
            checksum = mix(checksum, root.key);
            root = insert(withoutRoot(root), dice.roll(Integer.MAX_VALUE));
        }
        return checksum;
    }
}
