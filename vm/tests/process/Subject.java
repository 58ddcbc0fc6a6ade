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
            case "fill" -> fill();
            case "chains", "cycles" -> drop(args[0].equals("cycles"));
            default -> deadlock();
        }
    }

    static void crash() throws ReflectiveOperationException {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        ((Unsafe) instance.get(null)).putInt(8, 0);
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
