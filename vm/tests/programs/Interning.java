// options: -Xmx16m

import static support.Support.*;

import java.util.concurrent.ConcurrentHashMap;

/** Threads agree on interned strings, and more of them than fit the heap come and go. */
public class Interning {
    public static void main(String[] args) throws Throwable {
        ConcurrentHashMap<Integer, String> first = new ConcurrentHashMap<>();
        inParallel(3, () -> {
            for (int i = 0; i < 3000; i++) {
                String mine = ("word" + i).intern(), earlier = first.putIfAbsent(i, mine);
                if (earlier != null && earlier != mine) show("two copies", mine);
            }
        });
        String padding = "€".repeat(500);
        for (int i = 0; i < 30_000; i++) sink = (padding + i).intern();
        show(first.get(7) == "word7", first.get(8) == new String("word8").intern());
    }
}
