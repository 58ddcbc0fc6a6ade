// options: -Xms32m -Xmx32m
// runs: full

import static support.Support.*;

import java.lang.management.*;
import java.nio.file.*;
import java.util.function.IntSupplier;

/** Ten thousand redeployments hold the heap, the metaspace and the resident set flat. */
public class Redeployment {
    public static class Application implements IntSupplier {
        static final byte[] STATE = new byte[20_000];

        public int getAsInt() { return ((IntSupplier) () -> STATE.length).getAsInt(); }
    }

    static long[] afterRedeploying(int times) throws Exception {
        byte[] bytes = classFile("Redeployment$Application");
        for (int i = 0; i < times; i++) {
            ((IntSupplier) deploy("Redeployment$Application", bytes).getConstructor().newInstance()).getAsInt();
            if (i % 250 == 0) System.gc();
        }
        churn(64);
        for (int i = 0; i < 3; i++) { System.gc(); Thread.sleep(50); }
        long metaspace = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("Metaspace")).findAny().orElseThrow().getUsage().getUsed();
        long resident = 4096 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
        return new long[] {ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(), metaspace, resident};
    }

    public static void main(String[] args) throws Throwable {
        long[] before = afterRedeploying(2000), after = afterRedeploying(10_000);
        show("heap", after[0] - before[0] < 2 << 20);
        show("metaspace", after[1] - before[1] < 1 << 20);
        show("resident", after[2] - before[2] < 16 << 20);
    }
}
