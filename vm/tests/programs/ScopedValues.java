// releases: 21 25
// options: --enable-preview -Xss256k

import static support.Support.*;

/** Bindings nest, belong to one thread, and are right again after a stack overflow. */
public class ScopedValues {
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();
    static int wrong, overflows;

    static void descend(int depth) {
        try {
            ScopedValue.where(DEPTH, depth + 1).run(() -> descend(DEPTH.get()));
        } catch (StackOverflowError overflow) {
            overflows++;
        }
        if (DEPTH.get() != depth) wrong++;
    }

    public static void main(String[] args) throws Throwable {
        attempt("unbound", NAME::get);
        ScopedValue.where(NAME, "outer").run(() -> {
            ScopedValue.where(NAME, "inner").run(() -> { System.gc(); show(NAME.get()); });
            attempt("another thread", () -> start(() -> show(NAME.isBound())).join());
            ScopedValue.where(DEPTH, 0).run(() -> descend(0));
            show(NAME.get(), DEPTH.isBound(), wrong, overflows > 0);
        });
        show(NAME.orElse("none"));
    }
}
