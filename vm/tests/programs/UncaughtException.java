// status: 1

import static support.Support.*;

/** When main throws, the VM waits for other threads but not for daemons, and runs the hooks. */
public class UncaughtException {
    public static void main(String[] args) throws Throwable {
        Thread main = Thread.currentThread();
        main.setUncaughtExceptionHandler((thread, e) -> show(thread.getName(), e));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook")));
        Thread daemon = new Thread(() -> { while (true) sink = new Object(); });
        daemon.setDaemon(true);
        daemon.start();
        start(() -> { main.join(); show("after main"); });
        throw new IllegalStateException("uncaught");
    }
}
