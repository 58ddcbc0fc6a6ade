// options: -Xmx16m
// collectors: all

import static support.Support.*;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The only reference to each object is moved about, by every means that stores one, while garbage
 * that has grown old keeps collections and marking going. A missed barrier loses an object.
 */
public class Shuffling {
    static final int COUNT = 4096;

    static final class Cell implements Cloneable {
        int[] value;
        Cell(int[] value) { this.value = value; }
        Cell copy() throws Exception { return (Cell) clone(); }
    }

    static long shuffle(Random random) throws Exception {
        Cell[] cells = new Cell[COUNT];
        Object[] ageing = new Object[2000];
        AtomicReferenceArray<Cell> atomic = new AtomicReferenceArray<>(new Cell[] {new Cell(new int[] {-1})});
        java.lang.reflect.Field value = Cell.class.getDeclaredField("value");
        for (int i = 0; i < COUNT; i++) cells[i] = new Cell(new int[] {i});
        for (int step = 0; step < 25_000; step++) {
            int i = random.nextInt(COUNT - 8), j = random.nextInt(COUNT);
            Cell held = cells[i];
            int[] payload = held.value;
            switch (step % 7) {
                case 0 -> { held.value = cells[j].value; cells[j].value = payload; }
                case 1 -> { System.arraycopy(cells, i + 1, cells, i, 8); cells[i + 8] = held; }
                case 2 -> cells[i] = held.copy();
                case 3 -> cells[i] = atomic.getAndSet(0, held);
                case 4 -> value.set(held, payload.clone());
                case 5 -> { Array.set(cells, i, cells[j]); Array.set(cells, j, held); }
                default -> {
                    WeakReference<Cell> weak = new WeakReference<>(held);
                    cells[i] = null;
                    if (step % 100 == 0) cells = cells.clone();
                    cells[i] = weak.get();
                    java.lang.ref.Reference.reachabilityFence(held);
                }
            }
            ageing[step % ageing.length] = new byte[700];
        }
        long checksum = 0;
        for (Cell cell : cells) checksum = checksum * 31 + cell.value[0];
        return checksum;
    }

    public static void main(String[] args) throws Throwable {
        inParallel(2, () -> show(shuffle(new Random(1))));
    }
}
