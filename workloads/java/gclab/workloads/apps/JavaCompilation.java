package gclab.workloads.apps;

import java.util.List;

/** The program for a Java compiler. */
abstract class JavaCompilation extends Compilation {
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

    JavaCompilation() {
        super(new Language(".java", CLASS, "static long step%d(long x) {\n%s}\n", List.of(BODIES),
                List.of("-source", "8", "-target", "8", "-proc:none", "-nowarn", "-g")));
    }
}
