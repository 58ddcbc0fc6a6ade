package gclab.workloads;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A LinkedHashMap that evicts its least recently used entry. Entries live long enough to be
 * promoted and then die, which is the worst case for the generational hypothesis.
 */
public final class LruCache extends Workload {
    public static void main(String[] args) throws Exception {
        new LruCache().launch(args);
    }

    private static final int ENTRIES_PER_MEGABYTE = MEGABYTE / 420;
    private static final int REQUESTS_PER_ENTRY = 6;

    private record Page(int id, long[] links, byte[] body) {
        Page(int id) {
            this(id, new long[2 + id % 8], new byte[64 + id % 383]);
            links[links.length - 1] = id;
            body[body.length - 1] = (byte) id;
        }

        boolean isIntact(int key) {
            return id == key && links[links.length - 1] == id && body[body.length - 1] == (byte) id;
        }
    }

    @Override
    protected long run(int size) {
        int capacity = size * ENTRIES_PER_MEGABYTE;
        Map<Integer, Page> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, Page> eldest) {
                return size() > capacity;
            }
        };
        Dice dice = new Dice(1);
        long checksum = 0;
        for (int i = 0; i < capacity * REQUESTS_PER_ENTRY; i++) {
            int key = dice.rollSkewed(capacity * 8);
            Page page = cache.get(key);
            if (page == null) {
                cache.put(key, new Page(key));
            } else {
                check(page.isIntact(key), "a page changed");
                checksum = mix(checksum, key);
            }
        }
        check(cache.size() == capacity, "the cache is not full");
        return checksum;
    }
}
