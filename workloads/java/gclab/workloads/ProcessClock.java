package gclab.workloads;

import java.io.FileInputStream;
import java.io.IOException;

/**
 * The CPU time and the page faults of the whole process so far, collector threads included.
 * ProcessHandle and the management beans give the time too, but start a thread pool or load
 * hundreds of classes to do it.
 */
final class ProcessClock {
    private static final long NANOS_PER_TICK = 10_000_000;
    // Counted from the field after the command's name.
    private static final int MINOR_FAULTS_FIELD = 7;
    private static final int MAJOR_FAULTS_FIELD = 9;
    private static final int USER_TIME_FIELD = 11;
    private static final int SYSTEM_TIME_FIELD = 12;

    private final String[] fields;

    ProcessClock() throws IOException {
        try (FileInputStream in = new FileInputStream("/proc/self/stat")) {
            String line = new String(in.readNBytes(4096));
            fields = line.substring(line.lastIndexOf(')') + 2).split(" ");
        }
    }

    long cpuNanos() {
        return NANOS_PER_TICK * (field(USER_TIME_FIELD) + field(SYSTEM_TIME_FIELD));
    }

    long pageFaults() {
        return field(MINOR_FAULTS_FIELD) + field(MAJOR_FAULTS_FIELD);
    }

    private long field(int index) {
        return Long.parseLong(fields[index]);
    }
}
