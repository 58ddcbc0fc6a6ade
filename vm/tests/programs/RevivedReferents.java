// options: -Xms24m -Xmx24m -Xmn1m
// collectors: all

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/**
 * Old objects that are only weakly reachable become strongly reachable again through a virtual call
 * of Reference.get, while promoted garbage keeps a concurrent marker busy.
 */
public class RevivedReferents {
    static final int COUNT = 40_000;

    public static void main(String[] args) {
        Reference<?>[] references = new Reference<?>[COUNT];
        Object[] strong = new Object[COUNT];
        byte[][] ballast = new byte[COUNT][];
        int lost = 0;
        for (int step = 0; step < 12 * COUNT; step++) {
            int i = step % COUNT;
            if (strong[i] == null) {
                strong[i] = references[i] == null ? null : references[i].get();
                if (strong[i] == null) {
                    strong[i] = new int[] {i};
                    references[i] = new WeakReference<>(strong[i]);
                }
            }
            int j = (i + COUNT / 4) % COUNT;
            if (strong[j] != null && references[j].get() != strong[j]) {
                lost++;
            }
            strong[j] = null;
            ballast[i] = new byte[150];
        }
        System.out.println("cleared while strongly reachable: " + lost);
    }
}
