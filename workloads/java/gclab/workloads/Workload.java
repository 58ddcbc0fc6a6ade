package gclab.workloads;

/** The command line and the iteration reports of every Java workload (see docs/workloads.md). */
public abstract class Workload {
    protected static final int MEGABYTE = 1 << 20;
    private static final int STATUS_USAGE = 1;
    private static final int STATUS_WRONG_RESULT = 2;

    private boolean warmingUp;

    /** Makes the input, once and untimed. */
    protected void prepare(int size) throws Exception {}

    /** One iteration. It returns a checksum that depends on nothing but the size. */
    protected abstract long run(int size) throws Exception;

    /** Runs after the last iteration. */
    protected void finish() throws Exception {}

    protected final boolean isWarmingUp() {
        return warmingUp;
    }

    public static void check(boolean condition, String what) {
        if (!condition) {
            exit(STATUS_WRONG_RESULT, "self-check failed: " + what);
        }
    }

    public static long mix(long checksum, long value) {
        return checksum * 31 + value;
    }

    protected final void launch(String[] args) throws Exception {
        if (args.length % 2 == 0) {
            exit(STATUS_USAGE, "usage: SIZE [--warmup N] [--iterations N]");
        }
        int size = parse("SIZE", args[0], 1, 16384);
        int warmups = 0;
        int iterations = 1;
        for (int i = 1; i < args.length; i += 2) {
            switch (args[i]) {
                case "--warmup" -> warmups = parse(args[i], args[i + 1], 0, 1_000_000);
                case "--iterations" -> iterations = parse(args[i], args[i + 1], 1, 1_000_000);
                default -> exit(STATUS_USAGE, "unknown option " + args[i]);
            }
        }

        prepare(size);
        long result = iterate(size, warmups > 0);
        for (int i = 1; i < warmups + iterations; i++) {
            check(iterate(size, i < warmups) == result, "iterations disagree");
        }
        finish();
        System.out.println(getClass().getSimpleName() + " " + size + ": "
                + Long.toHexString(result));
    }

    private long iterate(int size, boolean warmup) throws Exception {
        warmingUp = warmup;
        long startCpu = ProcessClock.cpuNanos();
        long start = System.nanoTime();
        long result = run(size);
        long end = System.nanoTime();
        long cpu = ProcessClock.cpuNanos() - startCpu;
        System.err.println("gclab: iteration warmup=" + (warmup ? 1 : 0) + " start_ns=" + start
                + " end_ns=" + end + " cpu_ns=" + cpu);
        return result;
    }

    private static int parse(String name, String text, int least, int most) {
        try {
            int value = Integer.parseInt(text);
            if (value >= least && value <= most) {
                return value;
            }
        } catch (NumberFormatException notANumber) {
            // The same message fits.
        }
        exit(STATUS_USAGE,
                name + " must be from " + least + " to " + most + ", not '" + text + "'");
        return least;
    }

    private static void exit(int status, String message) {
        System.err.println(message);
        System.exit(status);
    }
}
