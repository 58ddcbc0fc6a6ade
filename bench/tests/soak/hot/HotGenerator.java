import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/**
 * HotGenerator SEED COUNT FOLDER writes random programs for the compiler from hot.grammar, compiles
 * them, runs them, and leaves their outcomes in FOLDER/expected. A program is the same whatever COUNT is.
 */
public final class HotGenerator {
    private static final List<String> NUMBERS = List.of("int", "long", "float", "double", "byte", "char", "short");
    private static final List<String> RESULTS = List.of("int", "int", "long", "long", "float", "double", "byte",
            "char", "short", "Cell");
    private static final Pattern SYMBOL = Pattern.compile("@(\\w+(?:\\.(?:leaf|variable|constant|divisor|call|rare|library))?)");
    private static final Pattern DECLARATION = Pattern.compile("@new\\.(\\w+)");
    // A cost is an estimate of the statements that are executed.
    private static final int DEEPEST_BLOCK = 3, ROUNDS_OF_A_LOOP = 6, DEAREST_CALL = 150, LABELS = 3;
    private static final Map<String, List<String>> RULES = new HashMap<>();

    private record Variable(String type, String name) {}

    private record Method(String name, String result, List<Variable> parameters, int cost) {}

    /** A loop that is being written. */
    private record Loop(String counter, String array) {}

    private final SplittableRandom random;
    private final List<Method> methods = new ArrayList<>();
    private final List<Variable> scope = new ArrayList<>();
    private final List<Loop> loops = new ArrayList<>();
    private final List<String> counters = new ArrayList<>();
    private String result;
    private int names, cost, weight, blockDepth, expressionDepth, labels;
    // A jump can neither enter nor leave a closed block: one with a lock, a finally or a variable of its own.
    private boolean hasJumps, isClosed;

    private HotGenerator(long seed) {
        random = new SplittableRandom(seed);
    }

    public static void main(String[] args) throws Throwable {
        readGrammar(new String(HotGenerator.class.getResourceAsStream("hot.grammar").readAllBytes()));
        Path folder = Path.of(args[2]);
        List<String> programs = new ArrayList<>();
        List<String> javac = new ArrayList<>(List.of("-proc:none", "-nowarn", "-Xlint:-removal", "-source", "17", "-target", "17",
            "-XDignore.symbol.file", "-cp",
                System.getProperty("java.class.path")));
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            String name = "Hot" + i;
            programs.add(name);
            String source = new HotGenerator(Long.parseLong(args[0]) << 20 | i).program(name);
            javac.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[]::new)) != 0) {
            System.exit(1);
        }
        List<String> outcomes = new ArrayList<>();
        for (String name : programs) {
            Path file = folder.resolve(name + ".class");
            Files.write(file, Jumps.insert(Files.readAllBytes(file)));
            // The program shares a package with Hot, so it has to share its loader.
            outcomes.add(Hot.outcome(java.lang.invoke.MethodHandles.lookup().defineClass(Files.readAllBytes(file))));
        }
        Files.write(folder.resolve("expected"), outcomes);
    }

    private static void readGrammar(String text) {
        String[] names = {};
        for (String line : text.lines().filter(line -> !line.isEmpty() && !line.startsWith("#")).toList()) {
            if (line.startsWith(" ")) {
                String[] parts = line.matches(" +\\d\\* .*") ? line.strip().split("\\* ", 2) : new String[] {"1", line.strip()};
                for (String name : names) {
                    String type = name.split("\\.")[0];
                    String box = type.equals("int") ? "Integer" : Character.toUpperCase(type.charAt(0)) + type.substring(1);
                    RULES.computeIfAbsent(name, absent -> new ArrayList<>()).addAll(java.util.Collections.nCopies(
                            Integer.parseInt(parts[0]), parts[1].replace("$T", type).replace("$B", box)));
                }
            } else if (line.endsWith(":")) {
                names = line.replace(":", "").split(" ");
            } else {
                String[] sides = line.split(" = ", 2);
                RULES.put(sides[0], List.of(sides[1].split(" ")));
            }
        }
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String program(String name) {
        StringBuilder out = new StringBuilder("public final class " + name + " extends Hot {\n");
        out.append("static int intStatic; static long longStatic; static float floatStatic; static double doubleStatic;\n");
        for (int count = 3 + random.nextInt(6); count > 0; count--) {
            out.append(method());
        }
        return out.append(entry()).append("}\n").toString();
    }

    // ---- Methods

    private static String javaType(String type) {
        return type.endsWith("s") ? type.substring(0, type.length() - 1) + "[]" : type;
    }

    private Variable declare(String type) {
        scope.add(new Variable(type, "v" + names++));
        return scope.get(scope.size() - 1);
    }

    private String anyType() {
        return random.nextInt(4) == 0 ? oneOf(NUMBERS) + "s" : oneOf(RESULTS);
    }

    private static String input(String type) {
        return switch (type) {
            case "Cell" -> "cell";
            case "Shape" -> "shape";
            case "Object" -> "cell.any";
            case "boolean" -> "round % 3 == 0";
            case "float", "double" -> "(" + type + ") anyDouble()";
            default -> type.endsWith("s") ? type : "(" + type + ") anyLong()";
        };
    }

    private void beginMethod(String type) {
        scope.clear();
        counters.clear();
        result = type;
        cost = labels = 0;
        weight = 1;
        hasJumps = random.nextInt(4) == 0;
    }

    /** Declares a variable of each type that has none, and sometimes more than there are registers. */
    private String locals() {
        List<String> types = new ArrayList<>(List.of("int", "boolean", "Cell", "Shape", "Object"));
        NUMBERS.forEach(type -> types.addAll(List.of(type, type + "s")));
        types.removeIf(type -> !variablesOf(type).isEmpty());
        for (int count = random.nextInt(3) == 0 ? random.nextInt(30) : 1; count > 0; count--) {
            types.add(oneOf(RESULTS));
        }
        StringBuilder out = new StringBuilder("int fuel = 20;\n");
        for (String type : types) {
            String value = NUMBERS.contains(type) ? "(%s) %s".formatted(type, seedValue()) : input(type);
            out.append("%s %s = %s;\n".formatted(javaType(type), declare(type).name, value));
        }
        out.append("Cell %s = new Cell();\n".formatted(declare("Local").name));
        return out.append("int[] %s = new int[4];\n".formatted(declare("LocalInts").name)).toString();
    }

    private String seedValue() {
        List<Variable> numbers = scope.stream().filter(variable -> NUMBERS.contains(variable.type)).toList();
        return numbers.isEmpty() ? "round" : "(%s + %d)".formatted(oneOf(numbers).name, random.nextInt(9));
    }

    /** Makes some of the variables count. The others die early. */
    private String ending() {
        StringBuilder out = new StringBuilder();
        while (hasJumps && labels < LABELS) {
            out.append("Jumps.label(%d);\n".formatted(labels++));
        }
        int percent = oneOf(List.of(10, 50, 100));
        for (Variable variable : scope) {
            if (random.nextInt(100) < percent && RESULTS.contains(variable.type)) {
                out.append("note(%s);\n".formatted(variable.name));
            }
        }
        return out.toString();
    }

    private String counterDeclarations() {
        return counters.stream().map(counter -> "int %s = 0, %1$sn = 0;\n".formatted(counter)).reduce("", String::concat);
    }

    private String method() {
        beginMethod(oneOf(RESULTS));
        StringJoiner list = new StringJoiner(", ");
        for (int count = random.nextInt(random.nextInt(4) == 0 ? 20 : 5); count > 0; count--) {
            Variable parameter = declare(anyType());
            list.add(javaType(parameter.type) + " " + parameter.name);
        }
        List<Variable> parameters = List.copyOf(scope);
        String locals = locals();
        String body = statements(1 + random.nextInt(random.nextBoolean() ? 2 : 7)) + ending() + expand("@theReturn;");
        String name = "method" + methods.size();
        methods.add(new Method(name, result, parameters, cost + 1));
        return "%s%s %s(%s) throws Throwable {\n%s\n}\n".formatted(random.nextInt(8) == 0 ? "synchronized " : "", result,
                name, list, withoutUnused(locals, counterDeclarations() + body));
    }

    /** Small methods are inlined, so a method is not to be made large by variables that it never uses. */
    private static String withoutUnused(String declarations, String body) {
        List<String> lines = declarations.lines().toList();
        for (int i = lines.size() - 1; i >= 0; i--) {
            if (Pattern.compile("\\b" + lines.get(i).split(" ")[1] + "\\b").matcher(body).find()) {
                body = lines.get(i) + "\n" + body;
            }
        }
        return body;
    }

    private String entry() {
        beginMethod("void");
        String locals = locals();
        StringBuilder body = new StringBuilder("for (round = 0; round < ROUNDS; round++) {\n");
        body.append("fuel = 20;\nif (round % 32 == 0) renew();\n");
        for (Variable variable : scope) {
            if (!variable.type.startsWith("Local") && (!NUMBERS.contains(variable.type) || random.nextInt(4) > 0)) {
                body.append("%s = %s;\n".formatted(variable.name, input(variable.type)));
            }
        }
        String guarded = "try { %s } catch (RuntimeException thrown) { caught(thrown); }\n";
        expressionDepth = 1;
        for (Method method : methods) {
            body.append(guarded.formatted("note(" + call(method) + ");"));
        }
        body.append(guarded.formatted(statements(3) + ending()));
        return "void run() throws Throwable {\n%s%s%s}\n}\n".formatted(locals, counterDeclarations(), body);
    }

    // ---- Statements

    private String statements(int count) {
        StringBuilder out = new StringBuilder();
        for (; count > 0; count--) {
            if (hasJumps && !isClosed && labels < LABELS && random.nextInt(4) == 0) {
                out.append("Jumps.label(%d);\n".formatted(labels++));
            }
            cost += weight;
            expressionDepth = 1 + random.nextInt(3);
            boolean nests = blockDepth < DEEPEST_BLOCK && random.nextInt(2 + blockDepth) == 0;
            out.append(expandRule(nests ? "compound" : "statement")).append('\n');
        }
        return out.toString();
    }

    private String block() {
        int depth = expressionDepth;
        blockDepth++;
        String block = "{\n" + statements(1 + random.nextInt(3)) + "}";
        blockDepth--;
        expressionDepth = depth;
        return block;
    }

    private String loopBody() {
        weight *= ROUNDS_OF_A_LOOP;
        // A jump may enter with the counter at any value.
        String body = "{ " + (hasJumps ? "if (--fuel < 0) break; " : "") + block() + " }";
        weight /= ROUNDS_OF_A_LOOP;
        return body;
    }

    // ---- The grammar

    private String expandRule(String name) {
        boolean isExpression = RULES.containsKey(name + ".leaf");
        String choice = oneOf(RULES.get(isExpression && expressionDepth <= 0 ? name + ".leaf" : name));
        String unique = "v" + names++;
        String element = oneOf(random.nextBoolean() ? NUMBERS : NUMBERS.subList(0, 2));
        choice = choice.replace("$E", element).replace("$V", unique).replace("$X", unique + "x");
        int outerScope = scope.size(), outerLoops = loops.size();
        boolean wasClosed = isClosed;
        if (name.equals("loop")) {
            counters.add(unique + "i");
            choice = choice.replace("$I", unique + "i").replace("$N", unique + "in");
            loops.add(new Loop(unique + "i", expand("@" + element + "s.leaf")));
        }
        expressionDepth -= isExpression ? 1 : 0;
        Matcher declaration = DECLARATION.matcher(choice);
        String text;
        if (declaration.find()) {
            text = expand(choice.substring(0, declaration.start()));
            scope.add(new Variable(declaration.group(1), unique));
            isClosed = true;
            text += expand(choice.substring(declaration.end()));
        } else {
            text = expand(choice);
        }
        expressionDepth += isExpression ? 1 : 0;
        scope.subList(outerScope, scope.size()).clear();
        loops.subList(outerLoops, loops.size()).clear();
        isClosed = wasClosed;
        return text;
    }

    private String expand(String text) {
        return SYMBOL.matcher(text).replaceAll(symbol -> Matcher.quoteReplacement(expandSymbol(symbol.group(1))));
    }

    private String expandSymbol(String symbol) {
        String type = symbol.split("\\.")[0];
        return switch (symbol.substring(symbol.indexOf('.') + 1)) {
            case "variable" -> oneOf(variablesOf(type)).name;
            case "constant" -> {
                List<Variable> late = variablesOf("late" + type);
                yield late.isEmpty() ? constant(type) : oneOf(late).name;
            }
            case "divisor" -> constant(type).replaceAll("^\\(0L?\\)$", "10");
            case "call" -> callFor(type);
            case "block" -> block();
            case "body" -> loopBody();
            case "closed" -> {
                isClosed = true;
                yield "";
            }
            case "jump" -> !hasJumps || isClosed ? expandRule("statement")
                    : "if (%s && --fuel > 0) Jumps.jump(%d);".formatted(expandRule("boolean"), random.nextInt(LABELS));
            case "theCounter" -> loops.isEmpty() ? expand("@int.variable") : oneOf(loops).counter;
            case "theIndex" -> loops.isEmpty() || random.nextBoolean() ? expand("(@theCounter & 7)") : oneOf(loops).counter;
            case "theArray" -> loops.get(loops.size() - 1).array;
            case "theExit" -> loops.isEmpty() ? "note(1)" : oneOf(List.of("break", "continue"));
            case "theReturn" -> result.equals("void") ? "continue" : "return " + expandRule(result);
            default -> expandRule(symbol);
        };
    }

    private List<Variable> variablesOf(String type) {
        return scope.stream().filter(variable -> variable.type.equals(type)).toList();
    }

    private String constant(String type) {
        long whole = switch (random.nextInt(6)) {
            case 0, 1 -> Hot.EDGES[random.nextInt(Hot.EDGES.length)];
            case 2 -> ((1L << random.nextInt(64)) + random.nextInt(-1, 2)) * (random.nextBoolean() ? 1 : -1);
            case 3 -> random.nextLong() >> random.nextInt(64);
            default -> random.nextInt(-12, 40);
        };
        double real = random.nextBoolean() ? whole : Hot.REAL_EDGES[random.nextInt(Hot.REAL_EDGES.length)];
        return switch (type) {
            case "int" -> "(" + (int) whole + ")";
            case "long" -> "(" + whole + "L)";
            default -> "((%s) (%s))".formatted(type, Double.toString(real).replace("NaN", "0 / 0.0").replace("Infinity", "1 / 0.0"));
        };
    }

    /** A method calls only those before it. */
    private String callFor(String type) {
        List<Method> fitting = methods.stream().filter(method -> method.cost * weight <= DEAREST_CALL
                && method.result.equals("Cell") == type.equals("Cell")).toList();
        return fitting.isEmpty() ? expandRule(type + ".leaf") : "((%s) %s)".formatted(type, call(oneOf(fitting)));
    }

    private String call(Method method) {
        cost += method.cost * weight;
        int depth = expressionDepth;
        expressionDepth = Math.min(depth, method.parameters.size() > 4 ? 0 : 1);
        StringJoiner call = new StringJoiner(", ", method.name + "(", ")");
        method.parameters.forEach(parameter -> call.add(expandRule(parameter.type)));
        expressionDepth = depth;
        return call.toString();
    }
}
