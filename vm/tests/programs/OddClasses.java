// options: -Xss8m

import static support.Assembler.*;
import static support.Support.*;

import org.objectweb.asm.*;
import support.Assembler;

/** Class files that no compiler writes, at the edges of what is legal. */
public class OddClasses {
    static void run(String label, Assembler test, Assembler... others) {
        attempt(label, () -> show(test.run(others)));
    }

    static Assembler loading(Object constant) {
        Assembler test = new Assembler(61, "Test");
        MethodVisitor method = test.writer.visitMethod(PUBLIC | STATIC, "run", "()Ljava/lang/Object;", null, null);
        method.visitLdcInsn(constant);
        method.visitInsn(Opcodes.ARETURN);
        method.visitMaxs(1, 0);
        return test;
    }

    static void largeFrames() {
        String collect = "invokestatic java/lang/System gc ()V; ";
        for (int version : new int[] {49, 61}) {
            run("unused limits", new Assembler(version, "Test").main("I", "limits 65535 65535; iconst_3; ireturn"));
            run("last locals", new Assembler(version, "Test").main("Ljava/lang/Object;",
                "limits 65535 65535; ldc 7L; lstore 65533; iconst_1; istore 40000; iinc 40000 300; lload 65533; l2i; "
                    + "iload 40000; iadd; invokestatic java/lang/String valueOf (I)Ljava/lang/String;; astore 65534; "
                    + collect + "aload 65534; areturn"));
        }
        run("high return address", new Assembler(49, "Test").main("I",
            "limits 1 65535; jsr sub; iconst_2; ireturn; sub: astore 65534; ret 65534"));
    }

    static void nullMessages() {
        String fail = "aconst_null; arraylength; ireturn; ";
        explain(() -> new Assembler(49, "Test").main("I", "limits 1 0; catch a b b java/lang/Error; goto end; a: nop; b: "
            + "pop2; ".repeat(50) + "dup2_x2; ".repeat(50) + "return; end: " + fail).run());
        explain(() -> new Assembler(61, "Test").main("I", "limits 30001 0; " + "iconst_0; ".repeat(30000) + fail).run());
    }

    static void constants() {
        Assembler hidden = new Assembler(61, 0, "other/Hidden", OBJECT);
        Assembler open = new Assembler(61, "other/Open").field(PUBLIC | STATIC, "field", "Lother/Hidden;");
        run("type with hidden parameter", loading(Type.getMethodType("([Lother/Hidden;)V")), hidden);
        run("type with hidden result", loading(Type.getMethodType("()Lother/Hidden;")), hidden);
        run("handle of hidden type", loading(new Handle(Opcodes.H_GETSTATIC, "other/Open", "field", "Lother/Hidden;", false)),
            hidden, open);
        run("class as interface", loading(new Handle(Opcodes.H_INVOKESTATIC, "java/lang/System", "gc", "()V", true)));
        run("interface as class", loading(new Handle(Opcodes.H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", false)));
    }

    static void names() {
        for (int version : new int[] {48, 49})
            for (String name : new String[] {"a-b", "1a", "a.b", "a;", "<a>", "\u00e9"}) {
                run(version + " method " + name, new Assembler(version, "Test").method(STATIC, name, "()V", "return").main("V", "return"));
                run(version + " field " + name, new Assembler(version, "Test").field(STATIC, name, "I").main("V", "return"));
                run(version + " class " + name, new Assembler(version, "Test").main("V", "aconst_null; checkcast p/" + name + "x; return"));
            }
    }

    static void modifiers() throws ClassNotFoundException {
        Assembler nested = new Assembler(61, "Test");
        nested.writer.visitInnerClass("Test", null, null, STATIC | 0x9c0);
        show(deploy("Test", nested.bytes()).getModifiers());
        for (int access : new int[] {PUBLIC, PUBLIC | FINAL}) {
            Assembler record = new Assembler(61, access, "Test", "java/lang/Record");
            record.writer.visitRecordComponent("x", "I", null);
            show(deploy("Test", record.bytes()).isRecord());
        }
    }

    public static void main(String[] args) throws Throwable {
        largeFrames();
        nullMessages();
        constants();
        names();
        modifiers();
    }
}
