import static support.Support.*;

import java.net.*;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The three loaders, delegation, child-first loading, and a class's identity. */
public class Loaders {
    public static class Plugin implements Supplier<Object> {
        static int instances;
        { instances++; }
        public Object get() { return instances; }
    }

    public static void main(String[] args) throws Throwable {
        ClassLoader application = Loaders.class.getClassLoader();
        show(application.getName(), application.getParent().getName(), application.getParent().getParent());
        show(String.class.getClassLoader(), java.sql.Date.class.getClassLoader().getName(), Loaders[].class.getClassLoader().getName());
        String name = "Loaders$Plugin";
        byte[] bytes = classFile(name);
        new Plugin();
        Class<?> first = deploy(name, bytes), second = deploy(name, bytes);
        Object plugin = first.getConstructor().newInstance();
        show(first == second, first == Plugin.class, plugin instanceof Plugin, ((Supplier<?>) plugin).get());
        show(Class.forName(name, true, first.getClassLoader()) == first, Class.forName("Loaders", true, first.getClassLoader()));
        attempt("cast", () -> sink = (Plugin) plugin);
        attempt("twice", () -> new ClassLoader() {{
            for (int i = 0; i < 2; i++) defineClass(name, bytes, 0, bytes.length);
        }});
        for (String missing : new String[] {"Missing", "java/lang/String", "[LMissing;", "[V", "int", ""})
            attempt(missing, () -> Class.forName(missing));

        URL[] path = {Path.of(System.getProperty("java.class.path")).toUri().toURL()};
        show(Loaders.class.getProtectionDomain().getCodeSource().getLocation().equals(path[0]));
        try (URLClassLoader child = new URLClassLoader(path, application); URLClassLoader alone = new URLClassLoader(path, null)) {
            show(child.loadClass(name) == Plugin.class);
            inParallel(4, () -> show(Class.forName(name, true, alone).getClassLoader() == alone));
        }
    }
}
