// options: -XX:MaxMetaspaceSize=8m

import static support.Support.*;

import java.lang.management.*;
import java.util.*;
import support.Assembler;

/** Running classes that fill the metaspace does not take it past its limit. */
public class MetaspaceUsage {
    public static void main(String[] args) throws Throwable {
        MemoryPoolMXBean pool = null;
        for (MemoryPoolMXBean each : ManagementFactory.getMemoryPoolMXBeans())
            if (each.getName().equals("Metaspace")) pool = each;
        byte[] bytes = new Assembler(61, "Test")
            .main("V", "iconst_0; istore 0; " + "iinc 0 1; ".repeat(10_000) + "return").bytes();
        List<java.lang.reflect.Method> methods = new ArrayList<>();
        while (pool.getUsage().getUsed() < 5 << 20) methods.add(deploy("Test", bytes).getMethod("run"));
        for (var method : methods) method.invoke(null);
        show(methods.size() > 20, pool.getUsage().getUsed() <= 8 << 20);
    }
}
