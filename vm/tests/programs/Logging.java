import static support.Support.*;

import java.util.logging.*;

/** java.logging, which walks the stack to find who logged. */
public class Logging {
    public static void main(String[] args) throws Throwable {
        Logger parent = Logger.getLogger("shop"), child = Logger.getLogger("shop.till");
        Handler handler = new StreamHandler(System.out, new Formatter() {
            public String format(LogRecord r) {
                return String.format("%s %s.%s %s%n", r.getLevel(), r.getSourceClassName(), r.getSourceMethodName(), formatMessage(r));
            }
        });
        parent.addHandler(handler);
        parent.setUseParentHandlers(false);
        child.log(Level.WARNING, "{0} is short by {1}", new Object[] {"till", 12});
        child.fine("too fine to show");
        System.getLogger("shop.door").log(System.Logger.Level.INFO, "open");
        handler.flush();
    }
}
