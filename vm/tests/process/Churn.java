import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;

/** Makes garbage that the VM has to clear up after the collector: classes or interned strings. */
public class Churn {
    static class Short {}

    // A concurrent collector unloads when its threads get to it, so this goes on until it has.
    static void defineClasses(int afterwards) throws Exception {
        byte[] bytes = Churn.class.getResourceAsStream("Churn$Short.class").readAllBytes();
        var classes = ManagementFactory.getClassLoadingMXBean();
        for (int defined = 0; classes.getUnloadedClassCount() < 20_000; defined++) {
            if (defined == 500_000) throw new AssertionError("classes are not unloaded");
            MethodHandles.lookup().defineHiddenClass(bytes, false);
        }
        for (int i = 0; i < afterwards; i++) MethodHandles.lookup().defineHiddenClass(bytes, false);
    }

    static void internStrings() {
        for (int i = 0; i < 1_000_000; i++) {
            Integer.toString(i).intern();
            if (i == 300_000) System.gc();
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("classes")) defineClasses(0);
        else if (args[0].equals("more-classes")) defineClasses(20_000);
        else internStrings();
    }
}
