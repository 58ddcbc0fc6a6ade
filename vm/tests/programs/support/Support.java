package support;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** What the test programs share. */
public final class Support {
    public interface Action { void run() throws Throwable; }

    public static volatile Object sink;

    /** Prints the values on one line. It uses neither a lambda nor concatenation. */
    public static void show(Object... values) {
        System.out.println(Arrays.deepToString(values));
    }

    public static Throwable failureOf(Action action) {
        try {
            action.run();
            return null;
        } catch (Throwable failure) {
            return failure;
        }
    }

    /** Prints the class of what the action throws. */
    public static void attempt(String label, Action action) {
        Throwable failure = failureOf(action);
        show(label, failure == null ? "no exception" : failure.getClass().getName());
    }

    /** Prints what the action throws, with its message. */
    public static void explain(Action action) {
        show(failureOf(action));
    }

    /** Runs the action often enough for -Xbatch to have compiled what it calls. It may throw. */
    public static void heat(Action action) {
        for (int i = 0; i < 3000; i++) failureOf(action);
    }

    public static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1000];
    }

    public static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) Thread.sleep(1);
    }

    public static Thread start(Action action) {
        Thread thread = new Thread(() -> {
            Throwable failure = failureOf(action);
            if (failure != null) show("thread failed", failure);
        });
        thread.start();
        return thread;
    }

    public static void inParallel(int count, Action action) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) threads[i] = start(action);
        for (Thread thread : threads) thread.join();
    }

    public static byte[] classFile(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** Defines one class itself, and leaves the others to its parent. */
    public static final class ChildFirst extends ClassLoader {
        private final String own;
        private final byte[] bytes;

        public ChildFirst(String own, byte[] bytes) {
            this.own = own;
            this.bytes = bytes;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve)
                throws ClassNotFoundException {
            if (!name.equals(own)) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static Class<?> deploy(String name, byte[] bytes) throws ClassNotFoundException {
        return new ChildFirst(name, bytes).loadClass(name);
    }
}
