import static support.Support.*;

/** Switches, finally blocks, nested handlers and resources. */
public class ControlFlow {
    enum Colour { RED, GREEN }

    record Resource(String name) implements AutoCloseable {
        public void close() { throw new IllegalStateException(name); }
    }

    static int dense(int n) {
        return switch (n) { case -1 -> 5; case 0, 1 -> 6; case 3 -> 7; default -> 8; };
    }

    static int sparse(int n) {
        return switch (n) { case 1 << 31 -> 1; case 3 -> 2; case ~(1 << 31) -> 3; default -> 4; };
    }

    static int unwind(int n) {
        int seen = 1;
        try {
            try {
                seen = 2;
                seen = 10 / n;
                return seen;
            } finally {
                seen += 100;
            }
        } catch (NullPointerException | ArithmeticException e) {
            return seen;
        } finally {
            show("finally", seen);
        }
    }

    public static void main(String[] args) throws Throwable {
        for (int n : new int[] {1 << 31, -2, -1, 0, 2, 3, 4, ~(1 << 31)}) show(dense(n), sparse(n));
        for (String s : new String[] {"Aa", "BB", ""})
            show(switch (s) { case "Aa" -> 1; case "BB" -> 2; default -> 3; });
        for (Colour c : Colour.values()) show(switch (c) { case RED -> 'r'; case GREEN -> 'g'; });
        show(unwind(0), unwind(5));
        try (Resource a = new Resource("a"); Resource b = new Resource("b")) {
            throw new Error("body");
        } catch (Error e) {
            show(e, e.getSuppressed());
        }
    }
}
