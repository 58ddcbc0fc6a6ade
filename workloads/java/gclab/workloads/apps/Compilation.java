package gclab.workloads.apps;

import gclab.workloads.Dice;
import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Compiles a generated Java program, and checks the compiler by running what it wrote. */
abstract class Compilation extends Application {
    private static final int CLASSES_PER_UNIT = 6;
    private static final int METHODS_PER_CLASS = 24;
    private static final String CLASS = """
            import java.util.*;
            import java.util.function.*;

            public class Unit%1$d<T extends Comparable<T>> {
                private final Map<String, List<T>> groups = new TreeMap<>();
                private Unit%2$d<T> neighbour;

                void add(String key, T value) {
                    groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(value);
                }
            %3$s
                public static long run(long x) {
            %4$s        return x;
                }
            }
            """;
    /** Each body adds its constant to x. */
    private static final String[] BODIES = {
        """
        long[] parts = {x, %d, 0};
        long sum = 0;
        for (int i = 0; i < parts.length; i++) sum += i > 1 ? parts[i] * x : parts[i];
        return sum;
        """, """
        List<Long> parts = new ArrayList<Long>();
        parts.add(%dL);
        for (long part : parts) x += part;
        return x;
        """, """
        StringBuilder text = new StringBuilder().append(%d);
        try { return x + Long.parseLong(text.toString()); }
        catch (NumberFormatException | NullPointerException e) { throw new Error(e); }
        finally { text.setLength(0); }
        """, """
        int step = %d, rest = step & 3;
        switch (rest) { case 0: break; case 1: x++; break; case 2: x += 2; break; default: x += 3; }
        while (rest > 0 && step != 0) { rest--; step--; }
        return x + (step >> 2 << 2);
        """,
    };

    private final List<String> arguments = new ArrayList<>();
    private final List<Long> sums = new ArrayList<>();
    private Path folder;

    abstract boolean compile(String[] arguments, PrintWriter log) throws Exception;

    private String source(int unit, Dice dice) {
        StringBuilder methods = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        long sum = 0;
        for (int i = 0; i < METHODS_PER_CLASS; i++) {
            int constant = dice.roll(100_000);
            sum += constant;
            methods.append("static long step" + i + "(long x) {\n"
                    + BODIES[dice.roll(BODIES.length)].replace("%d", "" + constant) + "}\n");
            calls.append("x = step" + i + "(x);\n");
        }
        sums.add(sum);
        return CLASS.formatted(unit, dice.roll(unit + 1), methods, calls);
    }

    @Override
    protected final void prepare(int size) throws Exception {
        folder = Files.createTempDirectory("gclab-compilation");
        // A file is deleted before those that were registered earlier.
        folder.toFile().deleteOnExit();
        arguments.addAll(List.of("-source", "8", "-target", "8", "-proc:none", "-nowarn", "-g",
                "-cp", folder.toString(), "-d", folder.toString()));
        Dice dice = new Dice(1);
        for (int unit = 0; unit < size * CLASSES_PER_UNIT; unit++) {
            File file = folder.resolve("Unit" + unit + ".java").toFile();
            file.deleteOnExit();
            classFile(unit).toFile().deleteOnExit();
            Files.writeString(file.toPath(), source(unit, dice));
            arguments.add(file.getPath());
        }
    }

    private Path classFile(int unit) {
        return folder.resolve("Unit" + unit + ".class");
    }

    @Override
    protected final long run(int size) throws Exception {
        StringWriter log = new StringWriter();
        boolean compiled = compile(arguments.toArray(new String[0]), new PrintWriter(log));
        // Compilers catch the error and print it.
        if (log.toString().contains("OutOfMemoryError")) {
            throw new OutOfMemoryError("Java heap space");
        }
        check(compiled, "the compiler said: " + log);
        long checksum = 0;
        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            for (int unit = 0; unit < sums.size(); unit++) {
                long sum = (Long) loader.loadClass("Unit" + unit).getMethod("run", long.class)
                        .invoke(null, 0L);
                check(sum == sums.get(unit), "the compiled code is wrong");
                checksum = mix(checksum, sum);
                Files.delete(classFile(unit));
            }
        }
        return checksum;
    }
}
