// options: -XX:-OmitStackTraceInFastThrow
// compiles: fail

import static support.Support.*;

import java.util.Arrays;

/** Only a check's first exception is made by its constructor. The later ones are just the same. */
public class FailedChecks {
    static Object nothing, text = "text";
    static int zero;

    static Throwable fail(int check) {
        try {
            switch (check) {
            case 0 -> nothing.hashCode();
            case 1 -> zero /= zero;
            case 2 -> sink = (new int[3])[Integer.MIN_VALUE + zero];
            case 3 -> sink = new int[zero - 5];
            case 4 -> sink = (FailedChecks) text;
            default -> ((Object[]) new Integer[1])[0] = text;
            }
            return null;
        } catch (RuntimeException failure) {
            return failure;
        }
    }

    static void inspect(Throwable failure) {
        show(failure, failure.getStackTrace(), failure.getCause(), failure.getSuppressed());
        failure.addSuppressed(new Error("also"));
        failure.initCause(new Error("because"));
        failure.setStackTrace(Arrays.copyOf(failure.getStackTrace(), 1));
        show(failure.getStackTrace(), failure.getCause(), failure.getSuppressed());
    }

    public static void main(String[] args) {
        for (int round = 0; round < 3000; round++) {
            for (int check = 0; check < 6; check++) {
                Throwable failure = fail(check);
                if (round > 1 && round < 2999) continue;
                inspect(failure);
                // A null pointer's message survives a new trace.
                show(fail(check).fillInStackTrace(), failure.fillInStackTrace().getStackTrace());
            }
        }
    }
}
