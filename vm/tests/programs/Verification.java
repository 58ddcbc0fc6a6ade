import static support.Assembler.*;
import static support.Support.*;

import support.Assembler;

/** The verifier's verdicts on class files without stack maps (49), with them (61), and between (50). */
public class Verification {
    static final String NEW = "new java/lang/Object; ", INITIALISE = "invokespecial java/lang/Object <init> ()V; ";
    static final String[] METHODS = {
        "iconst_1; ireturn",
        "ireturn",
        "aconst_null; ireturn",
        "return",
        "iconst_1",
        "iload 0; ireturn",
        "limits 1 0; iconst_1; iconst_1; iadd; ireturn",
        "limits 2 1; lconst_0; lstore 0; iconst_1; ireturn",
        "lconst_0; pop; ireturn",
        "lconst_0; lstore 0; iconst_1; istore 1; lload 0; l2i; ireturn",
        "fconst_1; iconst_1; iadd; ireturn",
        "iconst_1; newarray 10; invokestatic Test take (LMissing;)I; ireturn",
        "iconst_1; arraylength; ireturn",
        "iconst_1; newarray 6; iconst_0; iaload; ireturn",
        "ldc 'text; athrow",
        "ldc 'text; invokevirtual java/lang/Integer intValue ()I; ireturn",
        "ldc 'text; invokeinterface java/util/List size ()I; ireturn",
        NEW + "invokevirtual java/lang/Object hashCode ()I; ireturn",
        NEW + "dup; " + INITIALISE + INITIALISE + "iconst_1; ireturn",
        "new java/lang/String; " + INITIALISE + "iconst_1; ireturn",
        NEW + "dup; " + INITIALISE + "invokevirtual java/lang/Object clone ()Ljava/lang/Object;; pop; iconst_1; ireturn",
        "iconst_1; goto end; end: ireturn",
        "iconst_1; goto end; end: frame / I; ireturn",
        "iconst_1; goto end; end: frame / F; ireturn",
        "iconst_1; iconst_1; ifeq end; iconst_1; end: frame / I; ireturn",
        "iconst_1; istore 0; iconst_1; ifeq end; aconst_null; astore 0; end: frame T /; iload 0; ireturn",
        "catch a b b java/lang/String; a: iconst_1; ireturn; b: frame / java/lang/String; iconst_1; ireturn",
        "jsr sub; iconst_1; ireturn; sub: astore 0; ret 0",
        "iconst_1; istore 0; ret 0",
        "jsr sub; iconst_1; ireturn; sub: astore 0; aload 0; pop; ret 0",
        "jsr sub; iconst_1; ireturn; sub: astore 0; iconst_1; ifeq other; ret 0; other: ret 0",
        "jsr sub; iconst_1; jsr sub; ireturn; sub: astore 0; ret 0",
        "jsr sub; iconst_1; ireturn; sub: astore 0; jsr sub; ret 0",
    };

    /** The later lines of a message show frames and bytecode. Inference has its own words for some faults. */
    static void verdict(String label, Assembler test) {
        try {
            show(label, test.run());
        } catch (Throwable failure) {
            show(label, failure.toString().split("\n")[0].replaceAll("(?i)\\) .*(register|array|argument).*", ")"));
        }
    }

    public static void main(String[] args) throws Throwable {
        for (int version : new int[] {49, 50, 61}) {
            for (String code : METHODS)
                verdict(version + " " + code, new Assembler(version, "Test").main("I", code));
            verdict("no super()", new Assembler(version, "Test").main("V", "return")
                .method(PUBLIC, "<init>", "()V", "return"));
        }
    }
}
