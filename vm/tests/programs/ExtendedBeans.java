// options: -Xmx64m

import static support.Support.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.concurrent.Semaphore;

/** jdk.management's beans: allocation by thread, flags, and peaks. */
public class ExtendedBeans {
    static long peaks() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().mapToLong(pool -> pool.getPeakUsage().getUsed()).sum();
    }

    public static void main(String[] args) throws Throwable {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        sink = new long[3 << 17];
        show(threads.getCurrentThreadAllocatedBytes() - before >> 20);
        Semaphore done = new Semaphore(0), leave = new Semaphore(0);
        Thread other = start(() -> { sink = new byte[20 << 20]; sink = null; done.release(); leave.acquire(); });
        done.acquire();
        show(threads.getThreadAllocatedBytes(other.getId()) >> 20);
        leave.release();

        System.gc();
        long peaks = peaks();
        ManagementFactory.getMemoryPoolMXBeans().forEach(MemoryPoolMXBean::resetPeakUsage);
        show(peaks - peaks() > 10 << 20);

        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        show(flags.getVMOption("MaxHeapSize").getValue(), flags.getVMOption("ObjectAlignmentInBytes").getValue());
        explain(() -> flags.getVMOption("Imaginary"));
    }
}
