// releases: 25
// options: --enable-native-access=ALL-UNNAMED

import static java.lang.foreign.ValueLayout.*;
import static support.Support.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.foreign.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.concurrent.Executors;

/** What only JDK 25 has: an instance main, code before super(), arrays passed to C, full dumps. */
public class NewestLibrary {
    static class Positive extends Exception {
        final int value;

        Positive(int value) {
            if (value <= 0) throw new IllegalArgumentException();
            this.value = value;
            super("early");
        }
    }

    void passArrays() throws Throwable {
        Linker linker = Linker.nativeLinker();
        long[] to = new long[3];
        linker.downcallHandle(linker.defaultLookup().findOrThrow("memcpy"),
                FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, JAVA_LONG), Linker.Option.critical(true))
            .invoke(MemorySegment.ofArray(to).asSlice(8), MemorySegment.ofArray(new byte[] {1, 2, 3}).asSlice(1), 2L);
        show(to);
    }

    void dumpThreads() throws Exception {
        Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("holder").factory()).submit(() -> {
            synchronized (this) {
                sink = Thread.currentThread();
                Thread.sleep(1_000_000);
                return null;
            }
        });
        await(() -> sink instanceof Thread holder && holder.getState() == Thread.State.TIMED_WAITING);
        Path folder = Files.createTempDirectory("dump"), file = folder.resolve("threads");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        String dump = Files.readString(file);
        Files.delete(file);
        Files.delete(folder);
        show(dump.contains("\"holder\" virtual TIMED_WAITING"), dump.contains("- locked <NewestLibrary@"));
    }

    void main() throws Throwable {
        show(new Positive(3).value);
        show(StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO)
            .walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList()).toString());
        for (Class<?> type : new Class<?>[] {Positive.class, Positive[].class, int.class, int[].class})
            show(type.getModifiers(), type.accessFlags(), type.isPrimitive(), type.getProtectionDomain().getCodeSource() != null);
        passArrays();
        dumpThreads();
    }
}
