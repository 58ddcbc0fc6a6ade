// options: -Xmx16m
// collectors: all

import static support.Support.*;

/** Live data that creeps up among garbage ends in OutOfMemoryError, not in endless collecting. */
public class CreepingHeap {
    public static void main(String[] args) throws Throwable {
        attempt("creeping", () -> {
            for (Object[] chain = null; ; sink = new byte[2000]) chain = new Object[] {chain, new byte[500]};
        });
    }
}
