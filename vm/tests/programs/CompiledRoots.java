// options: -Xmx24m
// compiles: crowd failLate sumAcross linkAfterPause reuseSlot count fenced fencedThrough construct

import static support.Support.*;

import java.lang.ref.*;
import java.util.concurrent.atomic.AtomicInteger;

/** The collector finds each live reference of a compiled frame, and nothing else. */
@SuppressWarnings({"removal", "deprecation"})
public class CompiledRoots {
    static class Node {
        Node next;
        int value;

        Node(int value) { this.value = value; }
    }

    static boolean collects;

    static void pauseApart() {
        if (collects) System.gc();
        if (collects) churn(1);
    }

    static Node nodeApart(int value) { return new Node(value); }

    /** More references than registers, across allocations and a call. */
    static int crowd(int n) {
        Node a = nodeApart(n), b = nodeApart(2), c = nodeApart(3), d = nodeApart(4), e = nodeApart(5), f = nodeApart(6),
                g = nodeApart(7), h = nodeApart(8), i = nodeApart(9), j = nodeApart(10), k = nodeApart(11),
                l = nodeApart(12), m = nodeApart(13), o = nodeApart(14), p = nodeApart(15);
        int sum = 0;
        for (int round = 0; round < n; round++) {
            sink = new int[20];
            sum += a.value + b.value + c.value + d.value + e.value + f.value + g.value + h.value + i.value
                    + j.value + k.value + l.value + m.value + o.value + p.value;
        }
        pauseApart();
        return sum + a.value * b.value + h.value * p.value;
    }

    /** Only the handler needs `kept`, and making the exception may collect. */
    static int failLate(int[] array, int index) {
        Node kept = nodeApart(index);
        try {
            return array[index];
        } catch (ArrayIndexOutOfBoundsException outside) {
            return kept.value;
        }
    }

    /** The address of an element must be worked out again after each safepoint. */
    static long sumAcross(long[] array) {
        long sum = 0;
        for (int i = 0; i < array.length; i++) {
            array[i] += i;
            pauseApart();
            sum += array[i];
        }
        return sum;
    }

    /** The holder is no longer new after the pause, so the second store needs its barrier. */
    static Node linkAfterPause() {
        Node holder = new Node(1);
        holder.next = holder;
        pauseApart();
        holder.next = new Node(42);
        return holder;
    }

    /** The loop is entered while one slot holds a dead reference, and another a number where one was. */
    static long reuseSlot(int rounds) {
        { Object first = nodeApart(1), second = nodeApart(2), third = nodeApart(3), fourth = nodeApart(4); }
        long sum = 0x1234567812345678L;
        for (int i = 0; i < rounds; i++) {
            sum += i;
            sink = new byte[100];
        }
        return sum;
    }

    static volatile boolean isCounting;

    /** It runs for years, unless it polls. */
    static int count(int limit) {
        int sum = 1;
        isCounting = true;
        for (int i = 0; i < limit; i++)
            for (int j = 0; j < limit; j++) sum = sum * 31 + (i ^ j);
        return sum;
    }

    static Reference<Node> weakApart(Node node) { return new WeakReference<>(node); }

    static boolean fenced() {
        Node node = new Node(1);
        Reference<Node> weak = weakApart(node);
        pauseApart();
        boolean isAlive = !weak.refersTo(null);
        Reference.reachabilityFence(node);
        return isAlive;
    }

    /** The holder is never allocated, but its fence still covers what it holds. */
    static boolean fencedThrough() {
        Node holder = new Node(1);
        holder.next = nodeApart(2);
        Reference<Node> weak = weakApart(holder.next);
        pauseApart();
        boolean isAlive = !weak.refersTo(null);
        Reference.reachabilityFence(holder);
        return isAlive;
    }

    static final AtomicInteger whole = new AtomicInteger(), unconstructed = new AtomicInteger();

    static class Mortal {
        final boolean isWhole;

        Mortal(int ignored) { isWhole = true; }

        @Override
        protected void finalize() { (isWhole ? whole : unconstructed).incrementAndGet(); }
    }

    /** The object never escapes, but it is finalized if, and only if, it was constructed. */
    static void construct(int divisor) {
        try {
            new Mortal(1 / divisor);
        } catch (ArithmeticException refused) {
            sink = null;
        }
    }

    public static void main(String[] args) throws Throwable {
        heat(() -> { crowd(3); failLate(new int[1], 0); sumAcross(new long[4]); linkAfterPause(); fenced(); count(3); });
        heat(() -> fencedThrough());
        collects = true;
        show(crowd(400_000), sumAcross(new long[] {5, 6, 7, 8}), fenced(), fencedThrough());
        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum += failLate(new int[1], i);
        Node holder = linkAfterPause();
        churn(30);
        show(sum, holder.next.value, reuseSlot(200_000));

        heat(() -> { construct(1); construct(0); });
        await(() -> { System.gc(); System.runFinalization(); return whole.get() == 3000; });
        show(whole, unconstructed);

        isCounting = false;
        Thread counter = new Thread(() -> count(Integer.MAX_VALUE));
        counter.setDaemon(true);
        counter.start();
        await(() -> isCounting);
        System.gc();
        show("collected", counter.isAlive());
        Runtime.getRuntime().halt(0);
    }
}
