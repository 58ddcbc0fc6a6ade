import static support.Assembler.*;
import static support.Support.*;

import support.Assembler;

/** The bytecodes that javac seldom or never writes: stack shuffles, wide forms and narrowing. */
public class RareBytecodes {
    static void run(String result, String code) throws Throwable {
        show(new Assembler(49, "Test").field(STATIC, "flag", "Z").field(STATIC, "small", "B")
            .main(result, code).run());
    }

    /** Shuffles the pushed values, and shows the stack from its top, whose types are given. */
    static void shuffle(String pushes, String opcode, String types) throws Throwable {
        StringBuilder code = new StringBuilder("ldc '; astore 0; " + pushes + "; " + opcode + "; ");
        for (char type : types.toCharArray())
            code.append("invokestatic java/lang/String valueOf (" + (type == 'A' ? "Ljava/lang/Object;" : type)
                + ")Ljava/lang/String;; aload 0; swap; "
                + "invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;; astore 0; ");
        run("Ljava/lang/Object;", code + "aload 0; areturn");
    }

    public static void main(String[] args) throws Throwable {
        shuffle("iconst_1; ldc 'a", "swap", "IA");
        shuffle("iconst_1; ldc 'a", "dup_x1", "AIA");
        shuffle("iconst_1; fconst_2; ldc 'a", "dup_x2", "AFIA");
        shuffle("lconst_1; ldc 'a", "dup_x2", "AJA");
        shuffle("iconst_1; ldc 'a", "dup2", "AIAI");
        shuffle("ldc 'b; iconst_1; ldc 'a", "dup2_x1", "AIAAI");
        shuffle("ldc 'b; dconst_1", "dup2_x1", "DAD");
        shuffle("iconst_3; ldc 'b; iconst_1; ldc 'a", "dup2_x2", "AIAIAI");
        shuffle("iconst_3; ldc 'b; lconst_1", "dup2_x2", "JAIJ");
        shuffle("dconst_0; iconst_1; ldc 'a", "dup2_x2", "AIDAI");
        shuffle("dconst_0; lconst_1", "dup2_x2", "JDJ");
        shuffle("iconst_m1; fconst_0; fconst_1; lconst_0", "pop2; nop; pop2", "I");
        // A value on the stack outlives a change to the local that it came from.
        run("I", "iconst_5; istore 0; iload 0; iinc 0 1; iload 0; iconst_0; istore 0; imul; ireturn");
        run("I", "iconst_1; istore 0; iconst_4; istore 1; iload 0; iload 1; istore 0; istore 1; "
            + "iload 0; iload 1; isub; ireturn");
        run("I", "iconst_0; top: iconst_1; iadd; dup; bipush 9; if_icmplt top; ireturn");
        run("D", "ldc 7L; lstore 300; ldc 0.5; dstore 302; fconst_2; fstore 304; iconst_1; istore 305; "
            + "aconst_null; astore 306; iinc 305 -300; lload 300; l2d; dload 302; dadd; fload 304; f2d; "
            + "dmul; iload 305; i2d; dadd; aload 306; pop; dreturn");
        run("I", "iconst_0; istore 0; top: iload 0; ifne end; iinc 0 7; " + "nop; ".repeat(33_000)
            + "goto top; end: iload 0; ireturn");
        run("I", "sipush 511; putstatic Test small B; getstatic Test small B; ireturn");
        run("I", "iconst_2; putstatic Test flag Z; getstatic Test flag Z; ireturn");
        run("I", "iconst_1; newarray 4; dup; iconst_0; iconst_3; bastore; iconst_0; baload; ireturn");
        for (String type : new String[] {"Z", "B", "C", "S"})
            show(new Assembler(49, "Test").method(STATIC, "narrow", "()" + type, "ldc -70002; ireturn")
                .main("I", "invokestatic Test narrow ()" + type + "; ireturn").run());
        attempt("unbalanced exit", () -> run("V", "ldc 'a; monitorexit; return"));
    }
}
