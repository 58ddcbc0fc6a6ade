package gclab.workloads.mutator;

import gclab.workloads.Workload;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Loads and verifies every class of the jar that -Djar names, SIZE times in a new loader. */
public final class ClassLoading extends Workload {
    public static void main(String[] args) throws Exception {
        new ClassLoading().launch(args);
    }

    @Override
    protected long run(int size) throws Exception {
        File file = new File(System.getProperty("jar"));
        long fields = 0;
        for (int round = 0; round < size; round++) {
            try (JarFile jar = new JarFile(file);
                    URLClassLoader loader = new URLClassLoader(new URL[] {file.toURI().toURL()})) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    String name = entry.getName();
                    if (name.endsWith(".class") && !name.contains("-")) {
                        name = name.substring(0, name.lastIndexOf('.')).replace('/', '.');
                        // Reflection links the class, but does not initialise it.
                        fields += loader.loadClass(name).getDeclaredFields().length;
                    }
                }
            }
        }
        return fields;
    }
}
