// options: -Xmx64m -Xms64m -XX:-ExplicitGCInvokesConcurrent
// collectors: all

import static support.Support.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** Collections are announced and described, and the pools' thresholds fire. */
public class Notifications {
    static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();

    static long used(Map<String, MemoryUsage> pools) {
        return pools.values().stream().mapToLong(MemoryUsage::getUsed).sum();
    }

    static void collections() throws Exception {
        BlockingQueue<GarbageCollectionNotificationInfo> heard = new LinkedBlockingQueue<>();
        NotificationListener listener = (notification, handback) -> {
            heard.add(GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData()));
            throw new IllegalStateException("this must not end the notifications");
        };
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(new ClassLoader() {});
        var passing = new java.lang.ref.WeakReference<>(Thread.currentThread().getContextClassLoader());
        for (var collector : COLLECTORS) ((NotificationEmitter) collector).addNotificationListener(listener, null, null);
        Thread.currentThread().setContextClassLoader(own);
        long earlier = -1;
        for (int round = 0; round < 2; round++) {
            sink = new byte[5 << 20];
            sink = null;
            System.gc();
            GarbageCollectionNotificationInfo last;
            do last = heard.take(); while (!last.getGcCause().equals("System.gc()"));
            GcInfo info = last.getGcInfo();
            show(last.getGcAction(), used(info.getMemoryUsageBeforeGc()) - used(info.getMemoryUsageAfterGc()) > 4 << 20,
                info.getId() > earlier, info.getDuration() >= 0, info.getEndTime() <= ManagementFactory.getRuntimeMXBean().getUptime());
            earlier = info.getId();
            for (var collector : COLLECTORS)
                if (collector.getName().equals(last.getGcName()))
                    show(((com.sun.management.GarbageCollectorMXBean) collector).getLastGcInfo().getId() >= earlier);
        }
        show("the starter's loader is free", passing.get() == null);
        for (var collector : COLLECTORS) ((NotificationEmitter) collector).removeNotificationListener(listener);
    }

    static void thresholds() throws Exception {
        Set<String> heard = new ConcurrentSkipListSet<>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
            .addNotificationListener((notification, handback) -> heard.add(notification.getType()), null, null);
        List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).toList();
        for (MemoryPoolMXBean pool : pools) {
            pool.setUsageThreshold(10 << 20);
            pool.setCollectionUsageThreshold(10 << 20);
        }
        sink = new byte[12 << 20];
        System.gc();
        await(() -> heard.size() == 2);
        show(heard, pools.stream().anyMatch(pool -> pool.getUsageThresholdCount() > 0 && pool.isCollectionUsageThresholdExceeded()));
        sink = null;
        System.gc();
        await(() -> pools.stream().noneMatch(pool -> pool.isUsageThresholdExceeded() || pool.isCollectionUsageThresholdExceeded()));
    }

    static void metaspaceThreshold() throws Exception {
        MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(each -> each.getName().equals("Metaspace")).findFirst().get();
        Set<String> heard = ConcurrentHashMap.newKeySet();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((notification, handback) ->
            heard.add(MemoryNotificationInfo.from((CompositeData) notification.getUserData()).getPoolName()), null, null);
        pool.setUsageThreshold(pool.getUsage().getUsed() + (1 << 20));
        show(pool.isUsageThresholdExceeded(), pool.getUsageThresholdCount());
        List<Class<?>> kept = new ArrayList<>();
        while (!pool.isUsageThresholdExceeded()) kept.add(deploy("Notifications", classFile("Notifications")));
        // HotSpot may not look before it collects.
        System.gc();
        await(() -> heard.contains("Metaspace"));
        show(pool.getUsageThresholdCount(), kept.isEmpty());
    }

    public static void main(String[] args) throws Throwable {
        collections();
        thresholds();
        metaspaceThreshold();
    }
}
