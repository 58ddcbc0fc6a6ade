// status: 42

import static support.Support.*;

/** System.exit from another thread runs the hooks and sets the status. */
public class ExitStatus {
    public static void main(String[] args) throws Throwable {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook")));
        start(() -> System.exit(42)).join();
        show("not reached");
    }
}
