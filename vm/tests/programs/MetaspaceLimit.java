// options: -XX:MaxMetaspaceSize=8m

import static support.Support.*;

import java.util.*;

/** Classes that stay reachable fill the metaspace, and dropping them makes room again. */
public class MetaspaceLimit {
    public static void main(String[] args) throws Throwable {
        // The JDK's own classes leave room for the program's.
        show(java.lang.management.ManagementFactory.getMemoryPoolMXBeans().isEmpty());
        byte[] bytes = classFile("Reflection");
        List<Class<?>> kept = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            try {
                while (kept.size() < 100_000) kept.add(deploy("Reflection", bytes));
            } catch (OutOfMemoryError e) {
                boolean many = kept.size() > 100;
                kept.clear();
                show(e.getMessage(), many);
            }
        }
    }
}
