// options: -Xmx32m
// collectors: all
// compiles: shuffle

import static support.Support.*;

import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/** Each kind of reference load and store, between old objects and young, while collections go on. */
public class CompiledBarriers {
    static final class Node implements Cloneable {
        Node left;
        volatile Node right;
        final int value;

        Node(int value, Node left) { this.value = value; this.left = left; }

        Node copy() throws CloneNotSupportedException { return (Node) clone(); }
    }

    static final int COUNT = 1024;
    static final Node CONSTANT = new Node(7, null);
    static final Node[] old = new Node[COUNT], young = new Node[COUNT];
    static final VarHandle LEFT, ELEMENT = MethodHandles.arrayElementVarHandle(Node[].class);
    static final WeakReference<Node> weak = new WeakReference<>(CONSTANT);
    static Node latest;

    static {
        try {
            LEFT = MethodHandles.lookup().findVarHandle(Node.class, "left", Node.class);
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    static int valueOf(Node node) { return node == null ? 0 : node.value + (node.left == null ? 0 : node.left.value); }

    static int shuffle(int random) throws CloneNotSupportedException {
        int here = random >>> 8 & COUNT - 1, there = random >>> 18 & COUNT - 1;
        Node holder = old[here], other = old[there], fresh = new Node(random, new Node(here, null));
        switch (random >>> 28) {
            case 0 -> holder.left = fresh;
            case 1 -> holder.right = fresh;
            case 2 -> young[here] = fresh;
            case 3 -> latest = fresh;
            case 4 -> CONSTANT.left = fresh;
            // What moves is for a moment known only to this frame.
            case 5 -> { Node moved = holder.left; holder.left = null; sink = new int[30]; other.left = moved; }
            case 6 -> { Node moved = young[here]; young[here] = null; young[there] = new Node(1, moved == null ? null : moved.left); }
            case 7 -> LEFT.setRelease(holder, fresh);
            case 8 -> { if (!LEFT.compareAndSet(holder, holder.left, fresh)) return -1; }
            case 9 -> other.right = (Node) ELEMENT.getAndSet(young, here, fresh);
            case 10 -> ELEMENT.setVolatile(young, there, fresh);
            case 11 -> System.arraycopy(new Node[] {fresh, holder.left}, 0, young, here & ~1, 2);
            case 12 -> Arrays.fill(young, here & ~3, (here & ~3) + 3, fresh);
            case 13 -> holder.right = fresh.copy();
            case 14 -> holder.left = weak.get();
            default -> young[0] = other.left;
        }
        return valueOf(other.left) + valueOf(other.right) + valueOf(young[there]) + valueOf(latest)
                + valueOf(CONSTANT.left) + (other.left == CONSTANT ? 1 : 0);
    }

    public static void main(String[] args) throws Throwable {
        Arrays.setAll(old, i -> new Node(i, null));
        System.gc();
        long digest = 0;
        for (int i = 0, random = 1; i < 400_000; i++, random = random * 1664525 + 1013904223)
            digest = digest * 31 + shuffle(random);
        show(digest);
    }
}
