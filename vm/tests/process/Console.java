import com.sun.tools.attach.VirtualMachine;
import java.lang.management.*;
import java.util.Map;
import javax.management.*;
import javax.management.remote.*;

/** Attaches to a process as jconsole does, and reads what jconsole shows. */
public class Console {
    public static void main(String[] args) throws Exception {
        VirtualMachine machine = VirtualMachine.attach(args[0]);
        String address = machine.startLocalManagementAgent();
        System.out.println("same address again: " + address.equals(machine.startLocalManagementAgent()));
        machine.detach();
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address), Map.of())) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            MemoryMXBean memory = ManagementFactory.getPlatformMXBean(server, MemoryMXBean.class);
            memory.gc();
            System.out.println("heap " + memory.getHeapMemoryUsage());
            for (var pool : ManagementFactory.getPlatformMXBeans(server, MemoryPoolMXBean.class))
                System.out.println("pool " + pool.getName() + " " + pool.getUsage().getUsed());
            for (var collector : ManagementFactory.getPlatformMXBeans(server, GarbageCollectorMXBean.class))
                System.out.println("collector " + collector.getName() + " " + collector.getCollectionCount());
            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class);
            for (ThreadInfo thread : threads.getThreadInfo(threads.findDeadlockedThreads(), true, true))
                System.out.println("deadlocked " + thread.getThreadName());
            for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null))
                readAll(server, name);
        }
    }

    /** A bean throws to say that it lacks an optional feature. */
    static void readAll(MBeanServerConnection server, ObjectName name) throws Exception {
        for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes())
            if (!attribute.getName().matches(".*Threshold.*|BootClassPath|ThreadContentionMonitoringEnabled")) server.getAttribute(name, attribute.getName());
    }
}
