// options: -Xmx32m

import static support.Assembler.*;
import static support.Support.*;

import support.Assembler;

/** jsr and ret, with a collection inside a subroutine whose callers disagree about a local's type. */
public class Subroutines {
    static final String COLLECT = "invokestatic java/lang/System gc ()V; ";

    static void run(String code) throws Throwable { show(new Assembler(49, "Test").main("I", code).run()); }

    public static void main(String[] args) throws Throwable {
        run("bipush 7; newarray 10; astore 0; jsr sub; aload 0; arraylength; istore 0; jsr sub; "
            + "iload 0; ireturn; sub: astore 1; " + COLLECT + "ret 1");
        run("iconst_0; istore 0; jsr outer; jsr outer; iload 0; ireturn; outer: astore 1; jsr inner; "
            + "jsr inner; iinc 0 100; ret 1; inner: astore 300; iinc 0 1; ret 300");
        // One ret leaves two subroutines; another is left by goto.
        run("jsr outer; iconst_1; ireturn; outer: astore 1; jsr inner; iconst_2; ireturn; inner: pop; ret 1");
        run("jsr sub; iconst_1; ireturn; out: iconst_2; ireturn; sub: pop; goto out");
        run("catch from to handler java/lang/ArithmeticException; bipush 9; newarray 8; jsr sub; "
            + "arraylength; ireturn; sub: astore 1; astore 2; from: iconst_1; iconst_0; idiv; pop; "
            + "to: aload 2; ret 1; handler: pop; " + COLLECT + "goto to");
        // Forty times try { try {} finally { ... } } catch, and a finally that breaks out.
        String caught = "", broken = "";
        for (int i = 0; i < 40; i++) {
            caught += ("catch a# h# h# java/lang/ArithmeticException; a#: jsr s#; goto e#; s#: astore 1; iinc 0 1; "
                + "iconst_1; iload 0; iconst_3; irem; idiv; pop; ret 1; h#: pop; iinc 0 100; e#: ").replace("#", "" + i);
            broken += "jsr s#; goto e#; s#: astore 1; iinc 0 1; iload 0; iconst_1; iand; ifeq e#; ret 1; e#: ".replace("#", "" + i);
        }
        run("iconst_0; istore 0; " + caught + COLLECT + "iload 0; ireturn");
        run("iconst_0; istore 0; " + broken + "iload 0; ireturn");
        run("iconst_0; istore 0; jsr sub; " + "nop; ".repeat(33_000)
            + "iload 0; ireturn; sub: astore 1; iinc 0 3; ret 1");
    }
}
