import static support.Assembler.*;
import static support.Support.*;

import java.util.Arrays;
import org.objectweb.asm.*;
import support.Assembler;

/** Damaged and ill-formed class files. */
public class ClassFormat {
    static Assembler good() { return new Assembler(61, "Test").main("V", "return"); }

    static void define(String label, byte[] bytes) { attempt(label, () -> deploy("Test", bytes)); }

    static byte[] patched(int offset, int value) {
        byte[] bytes = good().bytes();
        bytes[offset] = (byte) value;
        return bytes;
    }

    /** With two local variables, of which the second has a generic type. */
    static byte[] withVariables(String secondName, int secondSlot) {
        Assembler test = good();
        MethodVisitor method = test.writer.visitMethod(STATIC, "m", "()V", null, null);
        Label start = new Label(), end = new Label();
        method.visitLabel(start);
        method.visitInsn(Opcodes.RETURN);
        method.visitLabel(end);
        method.visitLocalVariable("first", "I", null, start, end, 0);
        method.visitLocalVariable(secondName, "J", "TT;", start, end, secondSlot);
        method.visitMaxs(0, 4);
        return test.bytes();
    }

    public static void main(String[] args) throws Throwable {
        byte[] whole = good().bytes();
        for (int length = 0; length <= whole.length + 1; length++)
            define("length " + length, Arrays.copyOf(whole, length));
        define("magic", patched(0, 0));
        define("minor version", patched(5, 1));
        for (int version : new int[] {44, 45, 61, 62}) define("version " + version, patched(7, version));
        define("constant tag", patched(10, 2));
        define("encoding", patched(13, 0xff));
        define("another name", new Assembler(61, "Other").bytes());
        define("no superclass", new Assembler(61, PUBLIC, "Test", null).bytes());
        define("final and abstract", new Assembler(61, FINAL | ABSTRACT, "Test", OBJECT).bytes());
        define("two fields", good().field(0, "x", "I").field(0, "x", "I").bytes());
        define("two methods", good().main("V", "return").bytes());
        define("field type", good().field(0, "x", "V").bytes());
        define("field name", good().field(0, "a.b", "I").bytes());
        define("public and private", good().field(PUBLIC | PRIVATE, "x", "I").bytes());
        define("no code", good().method(0, "m", "()V", null).bytes());
        define("native code", good().method(NATIVE, "m", "()V", "return").bytes());
        define("256 arguments", good().method(NATIVE, "m", "(" + "I".repeat(255) + ")V", null).bytes());
        define("two variables", withVariables("first", 1));
        define("one variable twice", withVariables("first", 0));
        for (int back = 1; back <= 40; back++) {
            byte[] bytes = withVariables("second", 1);
            bytes[bytes.length - back] ^= 1;
            define("variable tables " + back, bytes);
        }
        attempt("java package", () -> deploy("java.lang.Test", new Assembler(61, "java/lang/Test").bytes()));
    }
}
