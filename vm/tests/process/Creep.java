/** Keeps one object in sixteen until the heap is full, so that each collection frees a little. */
public class Creep {
    static Object[] kept, dropped;

    static void allocate(int count) {
        dropped = new Object[] {kept};
        if (count % 16 == 0) kept = dropped;
    }

    public static void main(String[] args) {
        try {
            for (int count = 0; ; count++) allocate(count);
        } catch (OutOfMemoryError full) {
            kept = dropped = null;
            System.out.println("caught");
        }
    }
}
