import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import javax.tools.ToolProvider;

/**
 * Generator SEED FOLDER writes and compiles a random Program.java. Its classes have random layouts.
 * Its methods allocate with references in locals and on the operand stack, in slots that other
 * scopes use for numbers, and across calls, locks, lambdas and exceptions.
 */
public final class Generator {
    private static final String[] NUMBERS = {"byte", "char", "short", "int", "long", "float", "double"};
    private static final int DEEPEST_BLOCK = 3;

    private record Variable(String type, String name) {
        boolean isNode() {
            return type.equals("Node");
        }
    }

    private final Random random;
    private final StringBuilder out = new StringBuilder();
    private final List<List<Variable>> signatures = new ArrayList<>();
    private final List<Variable> scope = new ArrayList<>();
    private int names;

    private Generator(long seed) {
        random = new Random(new java.util.SplittableRandom(seed).nextLong());
    }

    public static void main(String[] args) throws Exception {
        Path source = Path.of(args[1], "Program.java");
        Files.writeString(source, new Generator(Long.parseLong(args[0])).program());
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-cp",
                System.getProperty("java.class.path"), source.toString()));
    }

    private void line(String format, Object... values) {
        out.append(format.formatted(values)).append('\n');
    }

    private Variable variable() {
        String type = random.nextBoolean() ? "Node" : NUMBERS[random.nextInt(NUMBERS.length)];
        return new Variable(type, "v" + names++);
    }

    private String program() {
        line("public final class Program extends Mutator {");
        line("public static void main(String[] args) throws Throwable { launch(args, Program::new); }");
        int classes = 2 + random.nextInt(12);
        for (int i = 0; i < classes; i++) {
            nodeClass(i);
        }
        line("Node create() { return stamped(switch (roll(%d)) {", classes);
        for (int i = 1; i < classes; i++) {
            line("case %d -> new Node%d(this);", i, i);
        }
        line("default -> new Node0(this); }); }");
        for (int methods = 4 + random.nextInt(12); methods > 0; methods--) {
            method();
        }
        scope.clear();
        line("void round() { while (fuel-- > 0) { switch (roll(%d)) {", signatures.size());
        for (int i = 0; i < signatures.size(); i++) {
            line("case %d -> keep(%s);", i, call(i, 1));
        }
        line("} } } }");
        return out.toString();
    }

    private void nodeClass(int number) {
        int parent = random.nextInt(2 * number + 1) - number - 1;
        line("static class Node%d extends Node%s {", number, parent < 0 ? "" : parent);
        List<String> slots = new ArrayList<>();
        StringBuilder setUp = new StringBuilder(parent < 0 ? "" : "super(m);");
        StringBuilder digest = new StringBuilder(parent < 0 ? "stamp" : "super.digest()");
        for (int fields = random.nextInt(random.nextInt(8) == 0 ? 70 : 8); fields > 0; fields--) {
            Variable field = variable();
            String prefix = random.nextInt(10) == 0 ? "volatile " : "";
            String slot = field.name;
            if (random.nextInt(8) == 0) {
                line("%s%s[] %s;", prefix, field.type, field.name);
                setUp.append("%s = new %s[m.length()];".formatted(field.name, field.type));
                slot += field.isNode() ? "[index %% %s.length]".formatted(slot) : "[%s.length - 1]".formatted(slot);
            } else {
                line("%s%s %s;", prefix, field.type, field.name);
            }
            if (field.isNode()) {
                slots.add(slot);
            } else {
                setUp.append("%s = (%s) m.roll(1 << 20);".formatted(slot, field.type));
                digest.append(" * 31 + (long) ").append(slot);
            }
        }
        line("Node%d(Mutator m) { %s }", number, setUp);
        line("long digest() { return %s; }", digest);
        line("Node child(int index) { switch (index %% %d) {", slots.size() + 1);
        for (int i = 0; i < slots.size(); i++) {
            line("case %d: return %s;", i, slots.get(i));
        }
        line("default: return %s; } }", parent < 0 ? "null" : "super.child(index / 2)");
        line("%s void link(int index, Node child) {", random.nextInt(4) == 0 ? "synchronized" : "");
        line("switch (index %% %d) {", slots.size() + 1);
        for (int i = 0; i < slots.size(); i++) {
            line("case %d -> %s = child;", i, slots.get(i));
        }
        line("default -> { %s } } } }", parent < 0 ? "" : "super.link(index / 2, child);");
    }

    private void method() {
        scope.clear();
        StringJoiner parameters = new StringJoiner(", ");
        for (int count = random.nextInt(7); count > 0; count--) {
            Variable parameter = variable();
            scope.add(parameter);
            parameters.add(parameter.type + " " + parameter.name);
        }
        signatures.add(List.copyOf(scope));
        line("Node method%d(%s) {", signatures.size() - 1, parameters);
        line("if (fuel-- <= 0) return any();");
        statements(0);
        line("return %s; }", node(2));
    }

    private void statements(int depth) {
        for (int count = 1 + random.nextInt(depth == 0 ? 12 : 4); count > 0; count--) {
            if (depth < DEEPEST_BLOCK && random.nextInt(4) == 0) {
                compound(depth + 1);
            } else {
                simple();
            }
        }
    }

    private void block(String opening, int depth) {
        int outer = scope.size();
        line("%s {", opening);
        statements(depth);
        line("}");
        scope.subList(outer, scope.size()).clear();
    }

    private void compound(int depth) {
        String name = "v" + names++;
        switch (random.nextInt(5)) {
            case 0 -> {
                block("if (((long) %s & 1) == 0)".formatted(number(2)), depth);
                block("else", depth);
            }
            case 1 -> block("for (int %s = roll(6); %1$s > 0 && fuel-- > 0; %1$s--)".formatted(name), depth);
            case 2 -> block("synchronized (%s)".formatted(node(2)), depth);
            case 3 -> {
                block("try", depth);
                // An Escape from the finally block would hide a full heap or a failed check.
                line("catch (Error %s) { failure = %1$s; throw %1$s; }", name);
                block("finally", DEEPEST_BLOCK);
            }
            default -> {
                block("try", depth);
                line("catch (Escape | ArithmeticException | NullPointerException %s) {", name);
                line("if (%s instanceof Escape %1$sx) keep(%1$sx.cargo);", name);
                block("", depth);
                line("}");
            }
        }
    }

    private void simple() {
        switch (random.nextInt(16)) {
            case 0, 1, 2, 3 -> {
                Variable local = variable();
                line("%s %s = %s;", local.type, local.name, value(local, 3));
                scope.add(local);
            }
            case 4, 5, 6, 7 -> line("%s.link(roll(999), %s);", node(2), node(2));
            case 8 -> line("keep(%s);", node(3));
            case 9 -> line("map.put(roll(200), %s);", node(2));
            case 10 -> line(random.nextInt(4) == 0 ? "shift();" : "trade();");
            case 11 -> line("if (roll(30) == 0) throw new Escape(%s);", node(2));
            case 12 -> line("try { note(roll(99) / roll(20) + %s.child(roll(99)).stamp); } "
                    + "catch (ArithmeticException | NullPointerException caught) { keep(%s); }",
                    node(1), node(1));
            case 13 -> line("note((long) %s);", number(3));
            default -> {
                if (!scope.isEmpty()) {
                    Variable local = scope.get(random.nextInt(scope.size()));
                    line("%s = %s;", local.name, value(local, 3));
                }
            }
        }
    }

    private String value(Variable target, int depth) {
        return target.isNode() ? node(depth) : "(%s) %s".formatted(target.type, number(depth));
    }

    private String local(boolean isNode, String otherwise) {
        List<Variable> fitting = scope.stream().filter(local -> local.isNode() == isNode).toList();
        return fitting.isEmpty() ? otherwise : fitting.get(random.nextInt(fitting.size())).name;
    }

    private String call(int method, int depth) {
        StringJoiner arguments = new StringJoiner(", ", "method" + method + "(", ")");
        signatures.get(method).forEach(parameter -> arguments.add(value(parameter, depth)));
        return arguments.toString();
    }

    /** An expression for a node, never null. */
    private String node(int depth) {
        return switch (random.nextInt(depth == 0 ? 4 : 15)) {
            case 0 -> "create()";
            case 1 -> "any()";
            case 2, 3, 4, 5 -> local(true, "any()");
            case 6 -> "or(%s.child(roll(999)))".formatted(node(depth - 1));
            case 7 -> "or(map.get(roll(200)))";
            case 8 -> "%s.copy()".formatted(node(depth - 1));
            case 9 -> "hashed(%s)".formatted(node(depth - 1));
            case 10 -> "watched(%s)".formatted(node(depth - 1));
            case 11 -> "(roll(2) == 0 ? %s : %s)".formatted(node(depth - 1), node(depth - 1));
            case 12 -> "new Node[] {%s, %s}.clone()[roll(2)]".formatted(node(depth - 1), node(depth - 1));
            case 13 -> "((java.util.function.Supplier<Node>) %s::copy).get()".formatted(node(depth - 1));
            default -> call(random.nextInt(signatures.size()), depth - 1);
        };
    }

    private String number(int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 8)) {
            case 0 -> "roll(1000)";
            case 1, 2 -> local(false, "fuel");
            case 3 -> "%s.digest()".formatted(node(depth - 1));
            case 4 -> "(\"n\" + (long) %s + ' ' + %s.stamp).hashCode()".formatted(number(depth - 1), node(depth - 1));
            case 5 -> "((long) %s %s (long) %s)".formatted(number(depth - 1),
                    List.of("^", "&", "|", "<<", ">>", ">>>").get(random.nextInt(6)), number(depth - 1));
            default -> "(%s %c %s)".formatted(number(depth - 1), "+-*".charAt(random.nextInt(3)), number(depth - 1));
        };
    }
}
