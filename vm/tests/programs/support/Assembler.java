package support;

import java.util.*;
import org.objectweb.asm.*;

/**
 * Writes the class files that javac will not. Code is bytecode mnemonics with their operands,
 * separated by semicolons, and with "name:" for a label. There are three directives:
 * "catch FROM TO HANDLER TYPE", "frame LOCAL... / STACK..." and "limits STACK LOCALS".
 */
public final class Assembler {
    public static final int PUBLIC = 1, PRIVATE = 2, PROTECTED = 4, STATIC = 8, FINAL = 0x10,
        NATIVE = 0x100, INTERFACE = 0x600, ABSTRACT = 0x400;
    public static final String OBJECT = "java/lang/Object";

    private static final Map<String, Object> FRAME_TYPES = Map.of("T", Opcodes.TOP,
        "I", Opcodes.INTEGER, "F", Opcodes.FLOAT, "J", Opcodes.LONG, "D", Opcodes.DOUBLE);

    public final ClassWriter writer = new ClassWriter(0);
    private final int version;
    private final String name, parent;
    private final Map<String, Label> labels = new HashMap<>();

    /** Its classes see each other, and are defined when first named. */
    public static final class Loader extends ClassLoader {
        private final Map<String, byte[]> files = new HashMap<>();

        public Loader(ClassLoader parent, Assembler... classes) {
            super(parent);
            for (Assembler each : classes) files.put(each.name.replace('/', '.'), each.bytes());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = files.get(name);
            if (bytes == null) throw new ClassNotFoundException(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public Assembler(int version, int access, String name, String parent, String... interfaces) {
        this.version = version;
        this.name = name;
        this.parent = parent;
        writer.visit(version, access, name, null, parent, interfaces);
    }

    public Assembler(int version, String name) { this(version, PUBLIC, name, OBJECT); }

    public Assembler field(int access, String name, String type) {
        writer.visitField(access, name, type, null, null);
        return this;
    }

    public Assembler constructor() {
        return method(PUBLIC, "<init>", "()V", "aload 0; invokespecial " + parent + " <init> ()V; return");
    }

    public Assembler method(int access, String name, String type, String code) {
        MethodVisitor method = writer.visitMethod(access, name, type, null, null);
        if (code == null) return this;
        labels.clear();
        method.visitCode();
        method.visitMaxs(12, 310);
        for (String statement : code.replace(": ", ":; ").split(";\\s")) emit(method, statement.trim().split(" "));
        return this;
    }

    /** Adds the method that {@link #run} calls. */
    public Assembler main(String result, String code) {
        return method(PUBLIC | STATIC, "run", "()" + result, code);
    }

    public byte[] bytes() { return writer.toByteArray(); }

    public Object run(Assembler... others) throws Throwable {
        Assembler[] all = Arrays.copyOf(others, others.length + 1);
        all[others.length] = this;
        return runIn(new Loader(null, all));
    }

    public Object runIn(ClassLoader loader) throws Throwable {
        try {
            return loader.loadClass(name.replace('/', '.')).getMethod("run").invoke(null);
        } catch (java.lang.reflect.InvocationTargetException failure) {
            throw failure.getCause();
        }
    }

    private Label label(String name) { return labels.computeIfAbsent(name, unused -> new Label()); }

    private static Object[] types(List<String> words) {
        return words.stream().map(word -> FRAME_TYPES.getOrDefault(word, word)).toArray();
    }

    private static Object constant(String word) {
        if (word.startsWith("'")) return word.substring(1);
        if (word.endsWith("L")) return Long.valueOf(word.replace("L", ""));
        return word.contains(".") ? (Object) Double.valueOf(word) : Integer.valueOf(word);
    }

    private void emit(MethodVisitor method, String[] words) {
        switch (words[0]) {
            case "limits" -> method.visitMaxs(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            case "catch" -> method.visitTryCatchBlock(label(words[1]), label(words[2]), label(words[3]), words[4]);
            case "frame" -> {
                if (version < Opcodes.V1_6) return;
                List<String> list = List.of(words);
                Object[] locals = types(list.subList(1, list.indexOf("/")));
                Object[] stack = types(list.subList(list.indexOf("/") + 1, words.length));
                method.visitFrame(Opcodes.F_FULL, locals.length, locals, stack.length, stack);
            }
            case "ldc" -> method.visitLdcInsn(constant(words[1]));
            case "iinc" -> method.visitIincInsn(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            default -> {
                if (words[0].endsWith(":")) method.visitLabel(label(words[0].replace(":", "")));
                else emit(method, opcode(words[0]), words);
            }
        }
    }

    private static int opcode(String mnemonic) {
        try {
            return Opcodes.class.getField(mnemonic.toUpperCase(Locale.ROOT)).getInt(null);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalArgumentException(mnemonic);
        }
    }

    private void emit(MethodVisitor method, int opcode, String[] words) {
        String mnemonic = words[0];
        if (words.length == 1) method.visitInsn(opcode);
        else if (mnemonic.startsWith("invoke"))
            method.visitMethodInsn(opcode, words[1], words[2], words[3], opcode == Opcodes.INVOKEINTERFACE);
        else if (words.length == 4) method.visitFieldInsn(opcode, words[1], words[2], words[3]);
        else if (mnemonic.matches("if.*|goto|jsr")) method.visitJumpInsn(opcode, label(words[1]));
        else if (mnemonic.matches(".load|.store|ret")) method.visitVarInsn(opcode, Integer.parseInt(words[1]));
        else if (mnemonic.matches(".ipush|newarray")) method.visitIntInsn(opcode, Integer.parseInt(words[1]));
        else method.visitTypeInsn(opcode, words[1]);
    }
}
