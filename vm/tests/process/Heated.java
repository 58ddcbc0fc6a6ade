import java.lang.management.ManagementFactory;
import java.nio.file.*;
import sun.misc.Unsafe;

/** A program whose methods are hot before they do what the tests look at. Its first argument says what. */
public class Heated {
    static final class Door {}

    static final Door door = new Door();
    static final Unsafe UNSAFE;
    static volatile Object sink;
    static boolean waits;

    static {
        try {
            UNSAFE = Subject.unsafe();
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "sum" -> System.out.println(sums());
            case "loop" -> System.out.println(sum(1_000_000));
            case "spin" -> { for (int i = 0; i < 50; i++, Thread.sleep(10)) sums(); }
            case "copy" -> { for (int i = 0; i < 5000; i++) System.arraycopy(new Object[5000], 0, new String[5000], 0, 5000); }
            case "crash" -> crash();
            case "wait" -> waitInCompiledCode();
            case "allocate" -> { for (int i = 0; i < 100_000; i++) sink = allocate(); }
            case "maps" -> System.out.println(sums() + "\n" + Files.readString(Path.of("/proc/self/maps")));
            case "bean" -> describeCompiler();
            case "reload" -> reload();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static int first(int[] pair) { return pair[0]; }

    static int sum(int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) sum += first(new int[] {i & 3, 0});
        return sum;
    }

    static long sums() {
        long total = 0;
        for (int i = 0; i < 5000; i++) total += sum(4);
        return total;
    }

    static long follow(Subject.Link[] holder) { return holder[0].number() + 1; }

    static long callFollow(Subject.Link[] holder) { return follow(holder) + 1; }

    static void crash() {
        Subject.Link[] holder = {new Subject.Link(1, null)};
        for (int i = 0; i < 5000; i++) callFollow(holder);
        UNSAFE.putInt(holder, (long) Unsafe.ARRAY_OBJECT_BASE_OFFSET, 1);
        callFollow(holder);
    }

    static Object inner() { return new long[20]; }

    static Object allocate() { return inner(); }

    static void pause() throws Exception {
        if (!waits) return;
        System.out.println("ready");
        System.in.read();
    }

    static void inlined() throws Exception { synchronized (door) { pause(); } }

    static long hold(Subject.Link links) throws Exception {
        inlined();
        return links.number();
    }

    static Subject.Link chain(int length) { return length == 0 ? null : new Subject.Link(length - 1, chain(length - 1)); }

    /** Only the compiled frame of `hold` has the links. */
    static void waitInCompiledCode() throws Exception {
        for (int i = 0; i < 5000; i++) hold(chain(1));
        waits = true;
        holdChain(1000);
    }

    static void holdChain(int length) throws Exception { hold(chain(length)); }

    static void describeCompiler() {
        var compiler = ManagementFactory.getCompilationMXBean();
        if (compiler == null) {
            System.out.println("no compiler");
            return;
        }
        while (compiler.getTotalCompilationTime() == 0) sink = String.format("%s %d", sink != null, sums());
        System.out.println(compiler.getName() + " has taken time: " + compiler.isCompilationTimeMonitoringSupported());
    }

    /** Makes the same method hot in one loader after another. */
    static void reload() throws Exception {
        var path = new java.net.URL[] {Heated.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int round = 0; round < 200; round++) {
            try (var loader = new java.net.URLClassLoader(path, null)) {
                ((Runnable) loader.loadClass("Heated$Reloaded").getConstructor().newInstance()).run();
            }
            if (round % 10 == 9) System.gc();
        }
    }

    public static class Reloaded implements Runnable {
        int total;

        void work(int x) { total += x; }

        public void run() { for (int i = 0; i < 3000; i++) work(i); }
    }
}
