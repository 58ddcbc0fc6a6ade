import static support.Assembler.*;
import static support.Support.*;

import java.lang.invoke.*;
import org.objectweb.asm.*;
import support.Assembler;

/** Our own bootstrap methods: a site links once, a failure lasts, and constants can be dynamic. */
public class DynamicConstants {
    static final String LOOKUP = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    static final Handle SITE = new Handle(Opcodes.H_INVOKESTATIC, "DynamicConstants", "site",
        LOOKUP + "Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;", false);
    static final Handle CONSTANT = new Handle(Opcodes.H_INVOKESTATIC, "DynamicConstants", "constant",
        LOOKUP + "Ljava/lang/Class;)Ljava/lang/Object;", false);

    public static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type, Object... extra) {
        show("linking", lookup, name, type, extra);
        if (name.equals("fails")) throw new IllegalStateException();
        return new ConstantCallSite(MethodHandles.constant(Object.class, name));
    }

    public static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type) {
        show("computing", name, type);
        return name.equals("nothing") ? null : 1L << 40;
    }

    static void twice(java.util.function.Consumer<MethodVisitor> push) {
        Assembler test = new Assembler(61, "Test");
        MethodVisitor run = test.writer.visitMethod(PUBLIC | STATIC, "run", "()Ljava/lang/Object;", null, null);
        push.accept(run);
        run.visitInsn(Opcodes.ARETURN);
        run.visitMaxs(2, 0);
        ClassLoader loader = new Loader(ClassLoader.getSystemClassLoader(), test);
        for (int i = 0; i < 2; i++) attempt("run", () -> show(test.runIn(loader)));
    }

    public static void main(String[] args) throws Throwable {
        for (String name : new String[] {"works", "fails"})
            twice(run -> run.visitInvokeDynamicInsn(name, "()Ljava/lang/Object;", SITE, 1, 2L, 3f, 4.0, "five",
                Type.getType("[I"), Type.getType("(J)V"), new ConstantDynamic("nested", "J", CONSTANT)));
        for (Object constant : new Object[] {SITE, Type.getType("(ID)[J"),
                new ConstantDynamic("nothing", "Ljava/lang/Object;", CONSTANT),
                new ConstantDynamic("boxed", "Ljava/lang/Long;", CONSTANT),
                new ConstantDynamic("mistyped", "Ljava/lang/String;", CONSTANT)})
            twice(run -> run.visitLdcInsn(constant));
    }
}
