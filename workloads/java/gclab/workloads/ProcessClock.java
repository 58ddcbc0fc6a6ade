package gclab.workloads;

import java.io.FileInputStream;
import java.io.IOException;

/**
 * The CPU time of the whole process, collector threads included. ProcessHandle and the management
 * beans give the same figure, but start a thread pool or load hundreds of classes to do it.
 */
final class ProcessClock {
    private static final long NANOS_PER_TICK = 10_000_000;
    /** Counted from the field after the command's name; the system time comes next. */
    private static final int USER_TIME_FIELD = 11;

    private ProcessClock() {}

    static long cpuNanos() throws IOException {
        try (FileInputStream in = new FileInputStream("/proc/self/stat")) {
            String line = new String(in.readNBytes(4096));
            String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ");
            return NANOS_PER_TICK * (Long.parseLong(fields[USER_TIME_FIELD])
                    + Long.parseLong(fields[USER_TIME_FIELD + 1]));
        }
    }
}
