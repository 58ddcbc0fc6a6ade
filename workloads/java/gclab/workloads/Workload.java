package gclab.workloads;

/** The command line and the iteration reports of every Java workload (see docs/workloads.md). */
public abstract class Workload {
    protected static final int MEGABYTE = 1 << 20;
    private static final int STATUS_USAGE = 1;
    private static final int STATUS_WRONG_RESULT = 2;

    /** The harness sets this where it takes no times, as in a search for the minimum heap. */
    private static final boolean UNTIMED = Boolean.getBoolean("gclab.untimed");
    /** This bounds the reports of a workload whose iterations take no time at all. */
    private static final int MOST_TIMED_WARMUPS = 2000;

    private boolean warmingUp;
    /** Null without a warm-up, so that a cold run pays nothing for it. */
    private CompilerClock compiler;
    private Long result;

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
            exit(STATUS_USAGE, "usage: SIZE [--warmup N|SECONDSs] [--iterations N]");
        }
        int size = parse("SIZE", args[0], 1, 16384);
        int warmups = 0;
        long warmupLimit = 0;
        int iterations = 1;
        for (int i = 1; i < args.length; i += 2) {
            switch (args[i]) {
                case "--warmup" -> {
                    boolean byTime = args[i + 1].endsWith("s");
                    warmupLimit = byTime ? parseNanos(args[i + 1]) : 0;
                    warmups = byTime ? 0 : parse(args[i], args[i + 1], 0, 1_000_000);
                }
                case "--iterations" -> iterations = parse(args[i], args[i + 1], 1, 1_000_000);
                default -> exit(STATUS_USAGE, "unknown option " + args[i]);
            }
        }

        compiler = warmups > 0 || warmupLimit > 0 ? new CompilerClock() : null;
        prepare(size);
        if (warmupLimit > 0 && !UNTIMED) {
            warmUntilSteady(size, new WarmUp(warmupLimit));
        }
        for (int i = 0; i < warmups + iterations; i++) {
            iterate(size, i < warmups);
        }
        finish();
        System.out.println(getClass().getSimpleName() + " " + size + ": "
                + Long.toHexString(result));
    }

    private void warmUntilSteady(int size, WarmUp warmUp) throws Exception {
        for (int i = 0; i < MOST_TIMED_WARMUPS && !warmUp.isOver(); i++) {
            long compiled = compiler.nanos();
            long nanos = iterate(size, true);
            warmUp.record(nanos, compiler.nanos() - compiled);
        }
    }

    /** Returns how long the iteration took. */
    private long iterate(int size, boolean warmup) throws Exception {
        warmingUp = warmup;
        long startCompiled = compiler == null ? 0 : compiler.nanos();
        ProcessClock before = new ProcessClock();
        long start = System.nanoTime();
        long checksum = run(size);
        long end = System.nanoTime();
        ProcessClock after = new ProcessClock();
        String compiling =
                compiler == null ? "" : " compile_ns=" + (compiler.nanos() - startCompiled);
        System.err.println("gclab: iteration warmup=" + (warmup ? 1 : 0) + " start_ns=" + start
                + " end_ns=" + end + " cpu_ns=" + (after.cpuNanos() - before.cpuNanos())
                + " page_faults=" + (after.pageFaults() - before.pageFaults()) + compiling);
        check(result == null || result == checksum, "iterations disagree");
        result = checksum;
        return end - start;
    }

    private static long parseNanos(String text) {
        if (!text.matches("[0-9]{1,5}(\\.[0-9]+)?s")) {
            exit(STATUS_USAGE, "--warmup takes a count, or seconds as in 1.5s, not '" + text + "'");
        }
        return (long) (1e9 * Double.parseDouble(text.substring(0, text.length() - 1)));
    }

    protected static int parse(String name, String text, int least, int most) {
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
