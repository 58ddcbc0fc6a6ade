import static support.Support.*;

/** Volatile accesses are sequentially consistent, and a volatile long is never torn. */
public class Volatiles {
    static final int ROUNDS = 200_000;
    static volatile int left, right;
    static volatile long wide;

    public static void main(String[] args) throws Throwable {
        int[] seenByLeft = new int[ROUNDS + 1], seenByRight = new int[ROUNDS + 1];
        Thread other = start(() -> {
            for (int i = 1; i <= ROUNDS; i++) { right = i; seenByRight[i] = left; wide = ~wide; }
        });
        int torn = 0, reordered = 0;
        while (right == 0) Thread.onSpinWait();
        for (int i = 1; i <= ROUNDS; i++) {
            left = i;
            seenByLeft[i] = right;
            long value = wide;
            if (value != 0 && value != -1) torn++;
        }
        other.join();
        // A write that one thread missed came later, so the thread that made it saw ours.
        for (int i = 1; i <= ROUNDS; i++)
            if (seenByLeft[i] < ROUNDS && seenByRight[seenByLeft[i] + 1] < i) reordered++;
        show(torn, reordered);
    }
}
