// options: -Xmx16m
// status: 1

import static support.Support.*;

/** A heap that is too small ends the program. */
public class UncaughtOutOfMemory {
    public static void main(String[] args) throws Throwable {
        show("filling");
        for (Object[] chain = null; ; ) chain = new Object[] {chain, new long[100]};
    }
}
