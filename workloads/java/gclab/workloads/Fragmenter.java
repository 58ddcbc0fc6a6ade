package gclab.workloads;

/**
 * Each phase replaces most of the live data with arrays of another size, and leaves scattered
 * survivors of the old size behind. Large arrays come and go meanwhile. A collector that does not
 * move objects is left with holes that fit nothing.
 */
public final class Fragmenter extends Workload {
    public static void main(String[] args) throws Exception {
        new Fragmenter().launch(args);
    }

    private static final int[] PHASE_LENGTHS = {40, 700, 100, 3000, 250, 12000, 60, 1500};
    private static final int ROUNDS = 4;
    private static final int SURVIVOR_SPACING = 16;
    private static final int SHELF_BYTES = 64 * 1024;
    private static final int SHELVES_PER_MEGABYTE = 11;
    private static final int LARGE_ARRAYS = 4;

    private static byte[] stamped(int length) {
        byte[] array = new byte[length];
        array[0] = (byte) length;
        array[length - 1] = (byte) length;
        return array;
    }

    private static int inspect(byte[] array) {
        check(array[0] == (byte) array.length && array[array.length - 1] == array[0],
                "an array changed");
        return array.length;
    }

    private static byte[][] newShelf(int typicalLength, Dice dice) {
        byte[][] shelf = new byte[SHELF_BYTES / (typicalLength + 16)][];
        for (int i = 0; i < shelf.length; i++) {
            shelf[i] = stamped(typicalLength * 3 / 4 + dice.roll(typicalLength / 2));
        }
        return shelf;
    }

    private static byte[][] survivorsOf(byte[][] shelf) {
        byte[][] survivors = new byte[shelf.length / SURVIVOR_SPACING][];
        for (int i = 0; i < survivors.length; i++) {
            survivors[i] = shelf[i * SURVIVOR_SPACING];
        }
        return survivors;
    }

    private static long inspect(byte[][] arrays) {
        long bytes = 0;
        for (byte[] array : arrays) {
            bytes += inspect(array);
        }
        return bytes;
    }

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        int count = size * SHELVES_PER_MEGABYTE;
        byte[][][] shelves = new byte[count][0][];
        // Survivors stay for three more phases.
        byte[][][] survivors = new byte[3 * count][0][];
        byte[][] large = {};
        long checksum = 0;
        for (int phase = 0; phase < ROUNDS * PHASE_LENGTHS.length; phase++) {
            checksum = mix(checksum, inspect(large));
            large = new byte[LARGE_ARRAYS][];
            for (int i = 0; i < LARGE_ARRAYS; i++) {
                large[i] = stamped(size * (MEGABYTE / 64) + dice.roll(size * (MEGABYTE / 32)));
            }
            for (int i = 0; i < count; i++) {
                int place = phase % 3 * count + i;
                checksum = mix(checksum, inspect(survivors[place]));
                survivors[place] = survivorsOf(shelves[i]);
                shelves[i] = newShelf(PHASE_LENGTHS[phase % PHASE_LENGTHS.length], dice);
            }
        }
        return checksum;
    }
}
