// options: -Xmx64m
// collectors: all

import static support.Support.*;

/** What is reachable survives: a long list, constants, hashes, and young objects in an old array. */
public class Survival {
    record Link(Link next, int value) {}

    static final String CONSTANT = "a constant";
    static final String BUILT = new StringBuilder("built").append(1).toString();

    public static void main(String[] args) throws Throwable {
        Object[] old = new Object[10_000];
        int[] hashes = new int[old.length];
        // Neighbours die in two rounds, so that even a compactor has to move the hashed objects twice.
        Object[][] neighbours = new Object[2][old.length];
        for (int i = 0; i < old.length; i++) {
            for (Object[] round : neighbours) round[i] = new long[16];
            hashes[i] = (old[i] = new Object()).hashCode();
        }
        for (int i = 0; i < 100; i++) {
            System.gc();
            if (i < neighbours.length) neighbours[i] = null;
        }
        int same = 0;
        for (int i = 0; i < old.length; i++) if (old[i].hashCode() == hashes[i]) same++;
        show(CONSTANT, BUILT, same);

        Object[] young = new Object[old.length];
        for (int i = 0; i < young.length; i++) young[i] = new Link(null, i);
        System.arraycopy(young, 0, old, 0, old.length);
        young = null;
        churn(80);
        long sum = 0;
        for (Object link : old) sum += ((Link) link).value();
        show(sum);

        Link list = null;
        for (int i = 0; i < 1_000_000; i++) list = new Link(list, i);
        System.gc();
        churn(20);
        for (sum = 0; list != null; list = list.next()) sum += list.value();
        show(sum);
    }
}
