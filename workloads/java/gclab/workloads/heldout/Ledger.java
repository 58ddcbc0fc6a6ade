package gclab.workloads.heldout;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A sliding window of books, each a map of strings to growing lists, which die a book at a time. */
public final class Ledger extends Workload {
    public static void main(String[] args) throws Exception {
        new Ledger().launch(args);
    }

    private static final int ENTRIES_PER_MEGABYTE = MEGABYTE / 200;
    private static final int OPEN_BOOKS = 12;
    private static final int BOOKS = 48;

    private record Entry(String account, long cents, char[] remark) {}

    private static Map<String, List<Entry>> write(int entries, Dice dice) {
        Map<String, List<Entry>> book = new HashMap<>();
        for (int i = 0; i < entries; i++) {
            String account = Integer.toHexString(dice.rollSkewed(entries / 4));
            book.computeIfAbsent(account, unused -> new ArrayList<>())
                    .add(new Entry(account, dice.roll(100_000), new char[dice.roll(80)]));
        }
        return book;
    }

    private static long close(Map<String, List<Entry>> book) {
        long balance = 0;
        for (Map.Entry<String, List<Entry>> account : book.entrySet()) {
            for (Entry entry : account.getValue()) {
                check(entry.account.equals(account.getKey()), "an entry changed its account");
                balance += entry.cents + entry.remark.length;
            }
        }
        return balance;
    }

    @Override
    protected long run(int size) {
        ArrayDeque<Map<String, List<Entry>>> open = new ArrayDeque<>();
        Dice dice = new Dice(1);
        long checksum = 0;
        for (int i = 0; i < BOOKS; i++) {
            if (open.size() == OPEN_BOOKS) {
                checksum = mix(checksum, close(open.remove()));
            }
            open.add(write(size * ENTRIES_PER_MEGABYTE / OPEN_BOOKS, dice));
        }
        return checksum;
    }
}
