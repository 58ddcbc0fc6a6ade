import static support.Support.*;

import java.security.*;
import java.util.*;

/** What ordinary programs ask of the system: a child process, digests, formats and assertions. */
public class Processes {
    @SuppressWarnings("removal")
    public static void main(String[] args) throws Throwable {
        Process child = new ProcessBuilder("sh", "-c", "echo child; exit 3").start();
        show(child.inputReader().readLine(), child.waitFor(), System.getenv("PATH") != null);
        show(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(new byte[100])), UUID.randomUUID().version());
        show(String.format(Locale.GERMANY, "%,.2f %tB", 1234.5, java.time.LocalDate.of(2020, 1, 1)));
        show(AccessController.doPrivileged((PrivilegedAction<Object>) () -> AccessController.getContext() != null));
        show(Processes.class.desiredAssertionStatus(), Runtime.version().feature(), ModuleLayer.boot().modules().size());
    }
}
