package gclab.workloads;

/** Knuth's 64-bit linear congruential generator: cheaper than java.util.Random's atomic update. */
public final class Dice {
    private long state;

    public Dice(long seed) {
        state = seed * 0x9e3779b97f4a7c15L;
    }

    /** Returns a number from 0 up to, and without, the bound. */
    public int roll(int bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) ((state >>> 32) * bound >>> 32);
    }

    /** The same, with small numbers far more likely than large ones. */
    public int rollSkewed(int bound) {
        return roll(roll(bound) + 1);
    }
}
