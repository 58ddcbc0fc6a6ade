import static support.Assembler.*;
import static support.Support.*;

import java.util.*;
import support.Assembler;

/** Hierarchies deeper and wider than the VM's quick paths, and fields of every size in them. */
public class Hierarchies {
    static final int DEPTH = 60;
    static final String KINDS = "BJZSICFD";

    public static void main(String[] args) throws Throwable {
        List<Assembler> classes = new ArrayList<>();
        for (int i = 0; i < DEPTH; i++) {
            // A ladder of diamonds, of which only the top has a constant.
            String[] above = i == 0 || i > 12 ? new String[0] : new String[] {"L" + (i - 1), "R" + (i - 1)};
            classes.add(new Assembler(61, PUBLIC | INTERFACE, "L" + i, OBJECT, above)
                .method(PUBLIC, "level" + i, "()I", "sipush " + i + "; ireturn"));
            Assembler right = new Assembler(61, PUBLIC | INTERFACE, "R" + i, OBJECT, above);
            if (i == 0) right.writer.visitField(PUBLIC | STATIC | FINAL, "TOP", "I", null, 42);
            classes.add(right);
            classes.add(new Assembler(61, PUBLIC, "C" + i, i == 0 ? OBJECT : "C" + (i - 1), "L" + i).constructor()
                .field(PUBLIC, "number" + i, "" + KINDS.charAt(i % 8)).field(PUBLIC, "text" + i, "Ljava/lang/Object;"));
        }
        String last = "C" + (DEPTH - 1);
        classes.add(new Assembler(61, "Test").main("I", "getstatic " + last + " TOP I; new " + last
            + "; dup; invokespecial " + last + " <init> ()V; invokeinterface L7 level7 ()I; iadd; ireturn"));
        Loader loader = new Loader(null, classes.toArray(new Assembler[0]));
        show(new Assembler(61, "Test").runIn(loader));

        Class<?> deepest = loader.loadClass(last), middle = loader.loadClass("C20");
        Object object = deepest.getConstructor().newInstance();
        show(middle.isInstance(object), deepest.isAssignableFrom(middle), middle.arrayType().isAssignableFrom(deepest.arrayType()),
            loader.loadClass("R3").isInstance(object), loader.loadClass("R30").isInstance(object));
        Object[] numbers = {(byte) -1, -2L, true, (short) -4, -5, (char) -6, -7f, -8d};
        for (int i = 0; i < DEPTH; i++) {
            deepest.getField("number" + i).set(object, numbers[i % 8]);
            deepest.getField("text" + i).set(object, "text " + i);
        }
        System.gc();
        for (int i = 0; i < DEPTH; i++)
            show(deepest.getField("number" + i).get(object).equals(numbers[i % 8]), deepest.getField("text" + i).get(object));
    }
}
