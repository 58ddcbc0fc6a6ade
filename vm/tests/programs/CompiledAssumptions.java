// compiles: watch callAfter isSmall follow readLate readFailing

import static support.Support.*;

import java.lang.invoke.*;
import java.util.concurrent.atomic.AtomicInteger;

/** Code that has taken something for granted stops doing so at once, in the threads that are running it too. */
public class CompiledAssumptions {
    static class Base { int size() { return 1; } }

    static class Derived extends Base { int size() { return 2; } }

    static class Other { int size() { return 1; } }

    static class OtherDerived extends Other { int size() { return 2; } }

    static Object create(String name) throws ReflectiveOperationException {
        return Class.forName("CompiledAssumptions$" + name).getDeclaredConstructor().newInstance();
    }

    static volatile Base current = new Base();
    static final AtomicInteger running = new AtomicInteger();

    static int watch(long rounds) {
        running.incrementAndGet();
        for (long i = 0; i < rounds; i++)
            if (current.size() != 1) return 2;
        return 1;
    }

    static boolean loads;

    static Other nextApart() throws ReflectiveOperationException { return loads ? (Other) create("OtherDerived") : new Other(); }

    /** The class is loaded by a call that this very frame makes. */
    static int callAfter() throws ReflectiveOperationException {
        int[] local = {40};
        return nextApart().size() + local[0];
    }

    static class Leaf {}

    static class Twig extends Leaf {}

    static boolean isSmall(Object object) { return object instanceof Leaf; }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static int invoke() throws Throwable { return (int) INVOKER.invokeExact(); }

    static int follow(long rounds) throws Throwable {
        running.incrementAndGet();
        for (long i = 0; i < rounds; i++)
            if (running.get() > 0 && invoke() != 0) return 1;
        return 0;
    }

    static void changeUnder(Action loop, Action change) throws Throwable {
        running.set(0);
        Thread[] threads = {start(loop), start(loop)};
        await(() -> running.get() == threads.length);
        change.run();
        for (Thread thread : threads) thread.join();
    }

    static Thread reader;

    /** Its initialiser makes code hot that another thread then runs, and must wait in. */
    static class Slow {
        static int value;

        static int step(int x) { return x + value; }

        static {
            for (int i = 0; i < 5000; i++) readLate(step(4), 2);
            running.set(0);
            reader = start(new Reader());
            while (running.get() == 0) Thread.onSpinWait();
            for (long end = System.nanoTime() + 5_000_000; System.nanoTime() < end; ) Thread.yield();
            value = 7;
        }
    }

    static class Reader implements Action {
        public void run() { show("the other thread reads", readLate(Long.MAX_VALUE, 1)); }
    }

    /** The field seems the same in each round, but cannot be read before the class is checked. */
    static int readLate(long rounds, int reads) {
        int sum = 0;
        running.incrementAndGet();
        for (long i = 0; i < rounds && reads > 0; i++) {
            if (i % 2 == 0 && (rounds < 10 || i > 30_000_000)) {
                sum += Slow.value;
                reads--;
            }
        }
        return sum;
    }

    static class Failing {
        static int value = 1;

        static {
            for (int i = 0; i < 5000; i++) sink = readFailing();
            if (value == 1) throw new IllegalStateException();
        }
    }

    static int readFailing() { return Failing.value; }

    public static void main(String[] args) throws Throwable {
        heat(() -> { watch(3); callAfter(); isSmall(new Leaf()); isSmall(""); isSmall(1); isSmall(1L); isSmall(args); });
        changeUnder(() -> show(watch(Long.MAX_VALUE)), () -> current = (Base) create("Derived"));
        loads = true;
        show(callAfter(), isSmall(create("Twig")));

        heat(() -> follow(3));
        changeUnder(() -> show(follow(Long.MAX_VALUE)), () -> {
            SITE.setTarget(MethodHandles.constant(int.class, 1));
            MutableCallSite.syncAll(new MutableCallSite[] {SITE});
        });
        for (int target = 2; target < 24; target++) {
            heat(() -> follow(1));
            SITE.setTarget(MethodHandles.constant(int.class, target % 2));
            show(follow(1));
        }

        sink = Slow.value;
        reader.join();
        attempt("first", () -> readFailing());
        attempt("again", () -> readFailing());
    }
}
