import static support.Support.*;

/** The messages that say what was null. */
public class NullMessages {
    static NullMessages none;
    NullMessages next;
    int[][] table = new int[1][];
    long number;

    static String nothing(int a, String[] b) { return null; }

    public static void main(String[] args) throws Throwable {
        NullMessages some = new NullMessages();
        explain(() -> sink = none.next);
        explain(() -> some.next.number = 1);
        explain(() -> some.table[0][1] = 2);
        explain(() -> sink = some.table[0].length);
        explain(() -> nothing(1, args).indexOf("x", 2));
        explain(() -> { synchronized (none) { sink = 1; } });
        explain(() -> { throw null; });
        explain(() -> { throw new NullPointerException(); });
    }
}
