// options: -Xss512k

import static support.Support.*;

import java.util.stream.Collectors;

/** Stack traces with line numbers, StackWalker, and overflow that can be caught again and again. */
public class StackTraces {
    static int depth;

    static synchronized long recurse(long a, Object b) { depth++; return recurse(a + 1, b) + 1; }

    StackTraces() {
        Runnable lambda = () -> {
            show((Object) new Exception().getStackTrace());
            show(StackWalker.getInstance().<Object>walk(frames -> frames
                .map(f -> f.getMethodName() + ":" + f.getLineNumber()).collect(Collectors.toList())));
        };
        lambda.run();
        show(StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass());
    }

    static long framesBelow(int n) {
        return n > 0 ? framesBelow(n - 1) : StackWalker.getInstance().walk(f -> f.count());
    }

    public static void main(String[] args) throws Throwable {
        new StackTraces();
        show(framesBelow(100), (Object) Thread.currentThread().getStackTrace());
        for (int i = 0; i < 3; i++) {
            try {
                recurse(depth = 0, args);
            } catch (StackOverflowError e) {
                show(depth > 1000, e.getStackTrace().length, Thread.holdsLock(StackTraces.class));
            }
        }
        java.util.List<Object> loop = new java.util.ArrayList<>();
        loop.add(loop);
        start(() -> attempt("in a thread", loop::hashCode)).join();
    }
}
