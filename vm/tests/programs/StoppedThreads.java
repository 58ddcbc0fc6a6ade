// releases: 17
// options: -Xmx16m

import static support.Support.*;

/** Thread.stop and suspend, and errors that strike when both the heap and the stack are full. */
@SuppressWarnings({"removal", "deprecation"})
public class StoppedThreads {
    static volatile long turns;

    static int descend() { return descend() + 1; }

    static void stopIn(Thread.State state, Action action) throws InterruptedException {
        Thread thread = start(() -> explain(action));
        await(() -> thread.getState() == state && turns > 0);
        thread.stop();
        thread.join();
    }

    /** The request must outlast the call, though the loop after it never collects or blocks. */
    static void stopInNativeCode() throws Exception {
        Process cat = new ProcessBuilder("cat").start();
        Thread thread = start(() -> explain(() -> { turns = -1; cat.getInputStream().read(); for (;;) turns++; }));
        await(() -> turns == -1 && thread.getStackTrace()[0].getMethodName().equals("readBytes"));
        thread.stop();
        cat.getOutputStream().close();
        thread.join();
    }

    public static void main(String[] args) throws Throwable {
        stopIn(Thread.State.RUNNABLE, () -> { for (;;) turns++; });
        stopIn(Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        stopIn(Thread.State.WAITING, () -> { synchronized (args) { args.wait(); } });
        stopInNativeCode();
        Thread stillborn = new Thread(() -> show("ran"));
        stillborn.stop();
        stillborn.start();
        stillborn.join();

        Thread counter = start(() -> { for (turns = 1; sink == null; ) turns++; });
        counter.suspend();
        System.gc();
        long seen = turns;
        Thread.sleep(20);
        boolean stoodStill = seen == turns;
        counter.resume();
        sink = args;
        counter.join();
        show(stoodStill);

        try {
            for (;;) sink = new Object[] {sink};
        } catch (OutOfMemoryError full) {
            try {
                descend();
            } catch (Throwable overflow) {
                sink = null;
                show(overflow);
            }
        }
    }
}
