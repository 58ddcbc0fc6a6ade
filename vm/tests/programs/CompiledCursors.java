// compiles: scan scanBeside skip follow count

import static support.Support.*;

/** A field that a loop carries in a register is right in memory too, however the loop is left. */
public class CompiledCursors {
    static class Cursor { int position; long total; byte narrow; Cursor link; }

    static int scan(Cursor cursor, int[] values, int limit) {
        int sum = 0;
        try {
            while (cursor.position < limit) sum += 100 / values[cursor.position++];
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException | NullPointerException failure) {
            return -sum;
        }
        return sum;
    }

    /** The two may be one object. */
    static long scanBeside(Cursor cursor, Cursor other) {
        while (cursor.position < 40) {
            cursor.total += cursor.position++;
            other.position += 2;
        }
        return cursor.total;
    }

    /** One way round writes the field, and the other does not. */
    static int skip(Cursor cursor, int rounds) {
        int sum = 0;
        while (rounds-- > 0) {
            sum += cursor.position;
            if (rounds % 3 == 0) continue;
            cursor.position += rounds;
        }
        return sum;
    }

    /** The carried reference has to survive the collections. */
    static int follow(Cursor cursor, int rounds) {
        for (int i = 0; i < rounds; i++) {
            Cursor last = cursor.link, added = new Cursor();
            added.position = last.position + i;
            cursor.link = added;
        }
        return cursor.link.position;
    }

    static int count(Cursor cursor, int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += cursor.narrow;
            cursor.narrow += 37;
        }
        return sum;
    }

    static Cursor at(int position) {
        Cursor cursor = new Cursor();
        cursor.position = position;
        cursor.link = cursor;
        return cursor;
    }

    public static void main(String[] args) {
        int[] values = new int[50];
        java.util.Arrays.setAll(values, i -> i - 45);
        heat(() -> {
            scan(at(0), values, 40);
            scanBeside(at(0), at(0));
            skip(at(1), 12);
            follow(at(2), 8);
            count(at(0), 12);
        });
        for (int start : new int[] {-1, 0, 39, 40, 46, 50, Integer.MAX_VALUE - 1})
            for (int limit : new int[] {0, 41, 50, 60, Integer.MAX_VALUE}) {
                Cursor cursor = at(start);
                show(scan(cursor, values, limit), cursor.position);
            }
        Cursor both = at(1), skipping = at(5), counting = at(0);
        show(scan(null, values, 9), scanBeside(both, both), both.position);
        show(skip(skipping, 100), skipping.position, follow(at(3), 20_000), count(counting, 99), counting.narrow);
    }
}
