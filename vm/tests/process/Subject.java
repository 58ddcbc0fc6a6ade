import java.lang.reflect.Field;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Unsafe;

/** The program that the tests launch and inspect. Its first argument says what it does. */
public class Subject {
    record Link(long number, Link next) {}

    static final class Door {}

    static final Door door = new Door();
    static final ReentrantLock lock = new ReentrantLock();
    static final CountDownLatch doorTaken = new CountDownLatch(1);
    static Link links;

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) links = new Link(i, links);
        switch (args[0]) {
            case "properties" -> {
                for (int i = 1; i < args.length; i++) System.out.println(System.getProperty(args[i]));
            }
            case "crash" -> crash();
            case "damage" -> damage(args.length > 1);
            case "exit" -> System.exit(5);
            case "daemon" -> startDaemon();
            case "processors" -> System.out.println(Runtime.getRuntime().availableProcessors());
            case "patched" -> System.out.println(Class.forName("java.util.Patched").getModule());
            case "verbose" -> logOneCollection();
            case "own-counters" -> readOwnCounters();
            case "fill" -> fill();
            case "stay-full" -> stayFull();
            case "chains", "cycles" -> drop(args[0].equals("cycles"));
            default -> deadlock();
        }
    }

    static void logOneCollection() {
        var memory = java.lang.management.ManagementFactory.getMemoryMXBean();
        for (boolean verbose : new boolean[] {false, true, false}) {
            memory.setVerbose(verbose);
            System.out.println(memory.isVerbose());
            System.gc();
        }
    }

    static void readOwnCounters() throws ReflectiveOperationException {
        Class<?> perf = Class.forName("jdk.internal.perf.Perf");
        Object instance = perf.getMethod("getPerf").invoke(null);
        Object counters = Runtime.version().feature() == 17
            ? perf.getMethod("attach", int.class, String.class).invoke(instance, 0, "r")
            : perf.getMethod("attach", int.class).invoke(instance, 0);
        System.out.printf("%x%n", ((java.nio.ByteBuffer) counters).getInt(0));
    }

    static Unsafe unsafe() throws ReflectiveOperationException {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return (Unsafe) instance.get(null);
    }

    static void crash() throws ReflectiveOperationException {
        Unsafe unsafe = unsafe();
        for (long address : new long[] {unsafe.allocateMemory(4), 8}) poke(unsafe, address);
    }

    static void poke(Unsafe unsafe, long address) {
        unsafe.putInt(address, 0);
    }

    /** Leaves a wild reference, as a faulty collector might, for the program or the collector to find. */
    static void damage(boolean collect) throws ReflectiveOperationException {
        Link[] holder = {links};
        follow(holder);
        unsafe().putInt(holder, (long) Unsafe.ARRAY_OBJECT_BASE_OFFSET, 1);
        if (collect) System.gc();
        follow(holder);
    }

    static long follow(Link[] holder) {
        return holder[0].number + 1;
    }

    static void startDaemon() {
        Thread daemon = new Thread(() -> {
            while (!new java.io.File("/proc/self/fd/99").exists()) Thread.onSpinWait();
            Runtime.getRuntime().halt(9);
        });
        daemon.setDaemon(true);
        daemon.start();
    }

    static Object[] hoard;

    static void stayFull() throws Exception {
        java.io.OutputStream out = new java.io.FileOutputStream(java.io.FileDescriptor.out);
        byte[] ready = "ready\n".getBytes();
        out.write(ready, 0, 0);
        Thread.sleep(1);
        for (int length = 1 << 14; length > 0; length /= 2) {
            try {
                for (Object[] next; ; next[0] = hoard, hoard = next) next = new Object[length];
            } catch (OutOfMemoryError full) {
                continue;
            }
        }
        out.write(ready);
        Thread.sleep(100_000);
    }

    static void fill() {
        for (Object[] chain = null; ; ) chain = new Object[] {chain, new byte[100_000]};
    }

    static void drop(boolean cyclic) {
        for (int i = 0; i < 50_000; i++) {
            Object[] first = new Object[250];
            first[0] = new Object[] {cyclic ? first : null};
        }
        System.out.println("finished");
    }

    static void monitorThenLock() {
        synchronized (door) {
            doorTaken.countDown();
            while (!lock.isLocked()) Thread.yield();
            lock.lock();
        }
    }

    static void lockThenMonitor() {
        lock.lock();
        synchronized (door) {
            lock.unlock();
        }
    }

    static void deadlock() throws Exception {
        Thread first = new Thread(Subject::monitorThenLock, "first");
        Thread second = new Thread(Subject::lockThenMonitor, "second");
        first.start();
        doorTaken.await();
        second.start();
        while (first.getState() != Thread.State.WAITING || second.getState() != Thread.State.BLOCKED)
            Thread.sleep(1);
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }
}
