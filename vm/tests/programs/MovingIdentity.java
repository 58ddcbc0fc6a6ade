// options: -Xmx32m
// collectors: all
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;

/**
 * An object has one identity while a collector moves it beside the program, however it is reached:
 * from a frame that is deoptimised, a field, a weak reference or the table of interned strings.
 */
public class MovingIdentity {
    static final int CELLS = 512;
    static final int ROUNDS = 300_000;

    static class Cell {
        final String name;
        int count;

        Cell(int index) {
            name = ("cell " + index).intern();
        }
    }

    static final Cell[] cells = new Cell[CELLS];
    static final WeakReference<?>[] weak = new WeakReference<?>[CELLS];
    static final AtomicReference<Cell> latest = new AtomicReference<>();
    static volatile Object garbage;
    static int mismatches;

    static void renew(int index) {
        int count = cells[index] == null ? 0 : cells[index].count;
        cells[index] = new Cell(index);
        cells[index].count = count;
        weak[index] = new WeakReference<>(cells[index]);
    }

    static void expect(boolean same) {
        if (!same) mismatches++;
    }

    // Each branch is first taken long after the method has been compiled, with `cell` in the frame.
    static void visit(int round, int index) {
        Cell cell = cells[index];
        latest.set(cell);
        garbage = new byte[300];
        if (round == 100_000) cell.count += 1000;
        if (round == 150_000) cell.count += 2000;
        if (round == 200_000) cell.count += 3000;
        cell.count++;
        expect(cell == cells[index] && cell == weak[index].get());
        expect(latest.compareAndSet(cell, null));
        if (round % 64 == 0) expect(cell.name == ("cell " + index).intern());
    }

    public static void main(String[] args) {
        for (int i = 0; i < CELLS; i++) renew(i);
        for (int round = 0; round < ROUNDS; round++) {
            visit(round, round * 31 % CELLS);
            if (round % 16 == 0) renew(round / 16 % CELLS);
        }
        long total = 0;
        for (Cell cell : cells) total += cell.count;
        System.out.println(total + " counted, " + mismatches + " mismatches");
    }
}
