import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;

/**
 * One thread of a random program; Generator writes the subclass. What a thread prints depends on
 * its number alone. What depends on timing or on the collector is checked here instead.
 */
public abstract class Mutator extends Thread {
    private static final int TABLES = 4;
    private static final int TABLE_LENGTH = 64;
    private static final int ROUNDS_PER_TABLE = 20;
    private static final int FUEL_PER_ROUND = 25;
    private static final AtomicReferenceArray<Parcel> BOARD = new AtomicReferenceArray<>(32);
    private static final Object LOCK = new Object();
    private static long parcelsSent;
    static volatile Throwable failure;

    abstract static class Node implements Cloneable {
        long stamp;
        int identity;

        abstract Node child(int index);

        abstract void link(int index, Node child);

        abstract long digest();

        final Node copy() {
            try {
                Node copy = (Node) clone();
                copy.identity = 0;
                return copy;
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }
    }

    static final class Escape extends RuntimeException {
        final transient Node cargo;

        Escape(Node cargo) {
            this.cargo = cargo;
        }
    }

    /** What threads hand to each other. */
    private record Parcel(long seal, long[] contents, Parcel inner) {}

    private record Watch(Reference<Node> reference, long stamp) {}

    // Objects refer only to those of their own table, so wiping the tables in turn bounds the heap.
    private final Node[][] tables = new Node[TABLES][TABLE_LENGTH];
    private final Watch[] watches = new Watch[TABLE_LENGTH];
    private final List<Map<Integer, Node>> maps = new ArrayList<>();
    private final Services services = new Services();
    Node[] table;
    Map<Integer, Node> map;
    int fuel;
    private int rounds;
    private long state;
    private long checksum;

    abstract Node create();

    abstract void round();

    static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError(what);
        }
    }

    final int roll(int bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) ((state >>> 32) * bound >>> 32);
    }

    final long note(long value) {
        checksum = checksum * 31 + value;
        return value;
    }

    /** Mostly short, and now and then a large object. */
    final int length() {
        return 1 + roll(roll(3000) == 0 ? 100_000 : roll(40) == 0 ? 600 : 12);
    }

    final Node stamped(Node node) {
        node.stamp = state;
        return node;
    }

    final Node any() {
        return or(table[roll(TABLE_LENGTH)]);
    }

    final Node or(Node node) {
        return node != null ? node : create();
    }

    final Node keep(Node node) {
        return table[roll(TABLE_LENGTH)] = node;
    }

    final Node hashed(Node node) {
        check(node.identity == 0 || node.identity == node.hashCode(), "an identity hash changed");
        node.identity = node.hashCode();
        return node;
    }

    final Node watched(Node node) {
        int index = roll(watches.length);
        Watch old = watches[index];
        Node survivor = old == null ? null : old.reference.get();
        watches[index] = new Watch(
                roll(8) == 0 ? new SoftReference<>(node) : new WeakReference<>(node), node.stamp);
        if (survivor != null) {
            check(survivor.stamp == old.stamp, "a referent changed");
            walk(survivor, index);
        }
        check(watches[index].reference.get() == node, "a reachable referent was cleared");
        return node;
    }

    final void shift() {
        int count = roll(TABLE_LENGTH);
        int room = TABLE_LENGTH - count;
        System.arraycopy(table, roll(room), table, roll(room), count);
    }

    final void trade() {
        long[] contents = new long[1 + roll(40)];
        Parcel inner = BOARD.get(roll(BOARD.length()));
        contents[contents.length - 1] = state;
        Parcel sent = new Parcel(state, contents, inner == null || inner.inner != null ? null : inner);
        Parcel other = BOARD.getAndSet(roll(BOARD.length()), sent);
        for (; other != null; other = other.inner) {
            synchronized (other) {
                check(other.contents[other.contents.length - 1] == other.seal, "a parcel changed");
            }
        }
        synchronized (LOCK) {
            parcelsSent += new long[] {1}.clone()[0];
        }
    }

    private static long walk(Node node, int turn) {
        long digest = 0;
        for (int step = 0; step < 8 && node != null; step++) {
            digest = digest * 31 + node.digest();
            node = node.child(turn + step * 7);
        }
        return digest;
    }

    private void retire(int index) {
        for (int i = 0; i < TABLE_LENGTH; i++) {
            note(walk(tables[index][i], i));
        }
        for (Node node : maps.get(index).values()) {
            note(walk(node, 0));
        }
        tables[index] = new Node[TABLE_LENGTH];
        maps.set(index, new HashMap<>());
    }

    @Override
    public final void run() {
        try {
            mutate();
        } catch (Throwable caught) {
            failure = caught;
        }
    }

    private void mutate() {
        while (maps.size() < TABLES) {
            maps.add(new HashMap<>());
        }
        for (int i = 1; i <= rounds && failure == null; i++) {
            int index = roll(TABLES);
            table = tables[index];
            map = maps.get(index);
            fuel = FUEL_PER_ROUND;
            try {
                round();
            } catch (Escape escape) {
                note(keep(escape.cargo).digest());
            }
            services.use(roll(1 << 20), state);
            if (i % ROUNDS_PER_TABLE == 0) {
                retire(i / ROUNDS_PER_TABLE % TABLES);
            }
            if (roll(300) == 0) {
                System.gc();
            }
        }
        for (int index = 0; index < TABLES; index++) {
            retire(index);
        }
    }

    /** The arguments are the number of threads, and of rounds for all of them together. */
    static void launch(String[] args, Supplier<Mutator> program) throws Throwable {
        Mutator[] threads = new Mutator[Integer.parseInt(args[0])];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = program.get();
            threads[i].state = i;
            threads[i].rounds = Integer.parseInt(args[1]) / threads.length;
            threads[i].setDaemon(true);
            threads[i].start();
        }
        for (Mutator thread : threads) {
            thread.join();
            if (failure != null) {
                throw failure;
            }
            System.out.println(Long.toHexString(thread.checksum));
        }
        System.out.println(parcelsSent);
    }
}
