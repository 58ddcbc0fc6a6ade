package gclab.workloads;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** The time that the VM has spent compiling. Finding the bean loads hundreds of classes. */
final class CompilerClock {
    /** Null if the VM only interprets. */
    private final CompilationMXBean bean = ManagementFactory.getCompilationMXBean();

    long nanos() {
        return bean == null ? 0 : 1_000_000 * bean.getTotalCompilationTime();
    }
}
