import static support.Support.*;

import java.util.concurrent.locks.LockSupport;

/** The six states, interrupts, and the misuse of monitors. */
public class ThreadStates {
    static final Object LOCK = new Object();

    static void interruptIn(Thread.State state, Action action) throws Exception {
        Thread thread = start(() -> {
            attempt(state.name(), action);
            show(Thread.interrupted());
        });
        await(() -> thread.getState() == state);
        thread.interrupt();
        thread.join();
        show(thread.getState(), thread.isAlive());
    }

    public static void main(String[] args) throws Throwable {
        Thread main = Thread.currentThread();
        show(new Thread().getState(), main.getState(), main, main.isDaemon());
        interruptIn(Thread.State.TIMED_WAITING, () -> Thread.sleep(1 << 30));
        interruptIn(Thread.State.WAITING, () -> { synchronized (LOCK) { LOCK.wait(); } });
        interruptIn(Thread.State.TIMED_WAITING, () -> main.join(1 << 30));
        interruptIn(Thread.State.WAITING, () -> {
            while (!Thread.currentThread().isInterrupted()) LockSupport.park();
        });
        Thread blocked;
        synchronized (LOCK) {
            blocked = start(() -> { synchronized (LOCK) { show("entered"); } });
            await(() -> blocked.getState() == Thread.State.BLOCKED);
            show(Thread.holdsLock(LOCK), blocked.getStackTrace()[0].getMethodName());
        }
        blocked.join();
        attempt("restart", blocked::start);
        attempt("notify", LOCK::notify);
        attempt("wait", LOCK::wait);
        attempt("negative", () -> Thread.sleep(-1));
        main.interrupt();
        attempt("interrupted before", () -> Thread.sleep(1));
        LockSupport.unpark(main);
        LockSupport.park();
        Thread.yield();
    }
}
