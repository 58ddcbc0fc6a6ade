// options: -Xmx64m

import static support.Support.*;

import java.lang.management.*;

/** The memory, pool and collector beans follow what the program does. */
public class MemoryBeans {
    static final MemoryMXBean MEMORY = ManagementFactory.getMemoryMXBean();

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static long usedInPools(MemoryType type) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getType() == type)
            .mapToLong(pool -> pool.getUsage().getUsed()).sum();
    }

    static boolean near(long bytes, long megabytes) { return Math.abs(bytes - (megabytes << 20)) < 4 << 20; }

    public static void main(String[] args) throws Throwable {
        long count = collections();
        MEMORY.gc();
        long empty = MEMORY.getHeapMemoryUsage().getUsed();
        sink = new long[1 << 14][126];
        System.gc();
        MemoryUsage full = MEMORY.getHeapMemoryUsage();
        Runtime runtime = Runtime.getRuntime();
        show("counted", collections() >= count + 2);
        show("grew", near(full.getUsed() - empty, 16), near(usedInPools(MemoryType.HEAP) - empty, 16));
        show("runtime", near(runtime.totalMemory() - runtime.freeMemory() - empty, 16), runtime.maxMemory() == full.getMax());
        show("bounded", full.getCommitted() <= 64 << 20, full.getMax() <= 64 << 20, full.getMax() >= 32 << 20);
        sink = null;
        System.gc();
        show("shrank", near(MEMORY.getHeapMemoryUsage().getUsed() - empty, 0));
        show("metadata", MEMORY.getNonHeapMemoryUsage().getUsed() > 0, usedInPools(MemoryType.NON_HEAP) > 0);
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            if (collector.getCollectionTime() < 0 || collector.getMemoryPoolNames().length == 0) show(collector.getName());
    }
}
