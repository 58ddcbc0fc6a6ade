// options: -Xmx32m -XX:MaxMetaspaceSize=24m
// collectors: all

import static support.Support.*;

import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.util.function.IntSupplier;

/** An instance keeps its loader; without one the class is unloaded, and its metadata comes back. */
public class Unloading {
    public static class Application implements IntSupplier {
        static final byte[] STATE = new byte[50_000];
        static int calls;

        public int getAsInt() { return ++calls; }
    }

    static final byte[] BYTES = classFile("Unloading$Application");

    static IntSupplier redeploy() throws Exception {
        return (IntSupplier) deploy("Unloading$Application", BYTES).getConstructor().newInstance();
    }

    public static void main(String[] args) throws Throwable {
        IntSupplier instance = redeploy();
        Reference<Object> loader = new WeakReference<>(instance.getClass().getClassLoader());
        System.gc();
        show(instance.getAsInt(), instance.getAsInt(), loader.get() != null);
        instance = null;
        System.gc();
        show(loader.get());
        int sum = 0;
        for (int i = 0; i < 2000; i++) sum += redeploy().getAsInt();
        System.gc();
        await(() -> ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() >= 2000);
        show(sum);
    }
}
