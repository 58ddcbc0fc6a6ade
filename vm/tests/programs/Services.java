import static support.Support.*;

import java.nio.file.spi.FileSystemProvider;
import java.util.ServiceLoader;
import java.util.function.IntSupplier;

/** ServiceLoader finds providers through the thread's context loader, and in the JDK's modules. */
public class Services {
    public static class First implements IntSupplier { public int getAsInt() { return 1; } }
    public static class Second implements IntSupplier { public int getAsInt() { return 2; } }

    static void list() {
        for (IntSupplier service : ServiceLoader.load(IntSupplier.class))
            show(service.getAsInt(), service.getClass().getClassLoader().getName());
    }

    public static void main(String[] args) throws Throwable {
        list();
        Thread.currentThread().setContextClassLoader(new ChildFirst("Services$Second", classFile("Services$Second")));
        start(Services::list).join();
        Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());
        list();
        show(FileSystemProvider.installedProviders().stream().map(FileSystemProvider::getScheme).sorted().toList());
    }
}
