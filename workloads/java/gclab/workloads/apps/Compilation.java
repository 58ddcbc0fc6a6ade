package gclab.workloads.apps;

import gclab.workloads.Dice;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Compiles a generated program, and checks the compiler by running what it wrote. */
abstract class Compilation extends Application {
    private static final int CLASSES_PER_UNIT = 6;
    private static final int METHODS_PER_CLASS = 24;

    /**
     * How to write the program. A unit has a static method `run(long x)`, and its format takes its
     * own number, an earlier unit's, its methods, and the statements that call them on x. A method's
     * format takes its number and a body, which adds the constant "%d" to x.
     */
    record Language(String suffix, String unit, String method, List<String> bodies,
            List<String> options) {}

    private final Language language;
    private final List<String> arguments = new ArrayList<>();
    private final List<Long> sums = new ArrayList<>();
    private Path folder;

    Compilation(Language language) {
        this.language = language;
    }

    abstract boolean compile(String[] arguments, PrintWriter log) throws Exception;

    private String source(int unit, Dice dice) {
        StringBuilder methods = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        long sum = 0;
        for (int i = 0; i < METHODS_PER_CLASS; i++) {
            int constant = dice.roll(100_000);
            sum += constant;
            String body = language.bodies.get(dice.roll(language.bodies.size()));
            methods.append(language.method.formatted(i, body.replace("%d", "" + constant)));
            calls.append("x = step" + i + "(x);\n");
        }
        sums.add(sum);
        return language.unit.formatted(unit, dice.roll(unit + 1), methods, calls);
    }

    @Override
    protected final void prepare(int size) throws Exception {
        folder = Scratch.folder();
        arguments.addAll(language.options);
        arguments.addAll(List.of("-cp", folder.toString(), "-d", folder.toString()));
        Dice dice = new Dice(1);
        for (int unit = 0; unit < size * CLASSES_PER_UNIT; unit++) {
            Path file = folder.resolve("Unit" + unit + language.suffix);
            Files.writeString(file, source(unit, dice));
            arguments.add(file.toString());
        }
    }

    private Path classFile(int unit) {
        return folder.resolve("Unit" + unit + ".class");
    }

    @Override
    protected final long run(int size) throws Exception {
        StringWriter log = new StringWriter();
        boolean compiled = compile(arguments.toArray(new String[0]), new PrintWriter(log));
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
