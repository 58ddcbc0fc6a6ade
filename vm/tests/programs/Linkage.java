import static support.Assembler.*;
import static support.Support.*;

import support.Assembler;

/** Each way in which a symbolic reference or a supertype can be wrong gives its own LinkageError. */
public class Linkage {
    static final String MAKE = "new Test; dup; invokespecial Test <init> ()V; ";

    static Assembler[] library() {
        return new Assembler[] {
            new Assembler(61, "p/Other").constructor().field(PRIVATE | STATIC, "secret", "I")
                .field(PUBLIC | STATIC | FINAL, "fixed", "I").field(PUBLIC, "own", "I")
                .method(0, "local", "()I", "iconst_1; ireturn").method(PUBLIC | FINAL, "last", "()V", "return")
                .method(PUBLIC, "callLocal", "()I", "aload 0; invokevirtual p/Other local ()I; ireturn")
                .method(PUBLIC | STATIC | NATIVE, "unbound", "()V", null),
            new Assembler(61, 0, "p/Hidden", OBJECT),
            new Assembler(61, PUBLIC, "Loop", "Test"),
            new Assembler(61, PUBLIC | INTERFACE, "Bare", OBJECT).method(PUBLIC | ABSTRACT, "m", "()V", null),
            new Assembler(61, PUBLIC | INTERFACE, "Left", OBJECT).method(PUBLIC, "m", "()V", "return"),
            new Assembler(61, PUBLIC | INTERFACE, "Right", OBJECT).method(PUBLIC, "m", "()V", "return")};
    }

    static Assembler test(String parent, String... interfaces) {
        return new Assembler(61, PUBLIC, "Test", parent, interfaces).constructor();
    }

    static void run(String label, Assembler test, String code) {
        try {
            show(label, test.main("V", code + "; return").run(library()));
        } catch (Throwable failure) {
            show(label, failure.toString().replaceAll("@(0x)?\\p{XDigit}+", ""), failure.getCause());
        }
    }

    public static void main(String[] args) throws Throwable {
        for (String code : new String[] {"new Missing", "new p/Hidden", "new Bare",
                "aconst_null; checkcast Missing", "iconst_0; anewarray Missing",
                "getstatic p/Other missing I", "getstatic p/Other fixed J", "getstatic p/Other secret I",
                "getstatic p/Other own I", "iconst_1; putstatic p/Other fixed I",
                "invokestatic p/Other missing ()V", "invokestatic p/Other last ()V",
                "invokestatic p/Other unbound ()V", "aconst_null; invokevirtual p/Other local ()I",
                "aconst_null; invokevirtual Bare m ()V", "aconst_null; invokeinterface p/Other last ()V",
                "invokestatic jdk/internal/misc/VM isBooted ()Z", "invokestatic Left m ()V",
                "new p/Other; invokespecial p/Other <init> ()V; aconst_null; invokevirtual p/Other unbound ()V",
                "new p/Other; iconst_0; invokespecial p/Other <init> (I)V", "aconst_null; getfield p/Other fixed I",
                MAKE + "invokeinterface Bare m ()V"})
            run(code, test(OBJECT), code);
        for (String parent : new String[] {"Missing", "Loop", "Bare", "p/Hidden", "java/lang/String", "jdk/internal/misc/VM"})
            run("extends " + parent, test(parent), "nop");
        attempt("privileges", () -> test("jdk/internal/reflect/MagicAccessorImpl").main("V", "return").run());
        run("implements a class", test(OBJECT, "p/Other"), "nop");
        run("overrides final", test("p/Other").method(PUBLIC, "last", "()V", "return"), "nop");
        run("abstract", test(OBJECT, "Bare"), MAKE + "invokeinterface Bare m ()V");
        run("abstract in a class", test("java/io/InputStream"), MAKE + "invokevirtual java/io/InputStream read ()I");
        run("abstract super", test("java/io/InputStream"), MAKE + "invokespecial java/io/InputStream read ()I");
        run("sealed", test(OBJECT, "java/lang/constant/ConstantDesc"), "nop");
        run("one default", test(OBJECT, "Bare", "Left"), MAKE + "invokeinterface Bare m ()V");
        run("two defaults", test(OBJECT, "Left", "Right"), MAKE + "invokevirtual Test m ()V");
        run("not public", test(OBJECT, "Bare").method(0, "m", "()V", "return"), MAKE + "invokeinterface Bare m ()V");
        show("another package cannot override", test("p/Other").method(PUBLIC, "local", "()I", "iconst_2; ireturn")
            .main("I", MAKE + "invokevirtual p/Other callLocal ()I; ireturn").run(library()));
    }
}
