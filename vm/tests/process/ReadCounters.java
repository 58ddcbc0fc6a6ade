import java.lang.reflect.Constructor;

/** Says what VisualVM's model of the counters, behind its Monitor tab, makes of a process. */
public class ReadCounters {
    // VisualVM's own factories need its whole application, and the constructors are not public.
    static Object make(String name, Object source) throws Exception {
        Constructor<?> constructor =
                Class.forName("org.graalvm.visualvm.jvmstat." + name).getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor.newInstance(null, source);
    }

    static Object monitor(String pid) throws Exception {
        Class<?> identifier = Class.forName("sun.jvmstat.monitor.VmIdentifier");
        Class<?> hosts = Class.forName("sun.jvmstat.monitor.MonitoredHost");
        Object process = identifier.getConstructor(String.class).newInstance(pid);
        Object host = hosts.getMethod("getMonitoredHost", identifier).invoke(null, process);
        return hosts.getMethod("getMonitoredVm", identifier).invoke(host, process);
    }

    public static void main(String[] arguments) throws Exception {
        Object model = make("JvmJvmstatModel_8", make("JvmstatModelImpl", monitor(arguments[0])));
        for (String name : "GenMaxCapacity ApplicationTime JavaVersion VmVendor VmInfo".split(" ")) {
            Object value = model.getClass().getMethod("get" + name).invoke(model);
            if (value instanceof long[] sizes)
                value = "heap " + (sizes[0] >> 20) + "m, metaspace " + (sizes[1] >> 20) + "m";
            System.out.println(name + ": " + value);
        }
    }
}
