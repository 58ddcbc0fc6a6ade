// options: -Xmx32m

import static support.Support.*;

import java.io.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.ConcurrentLinkedQueue;

/** An object is finalized only if Object's constructor has run on it, or if it is a clone. */
@SuppressWarnings({"deprecation", "removal"})
public class UnconstructedObjects {
    static final Queue<String> finalized = new ConcurrentLinkedQueue<>();

    static class Plain {
        Plain(Object other) {}

        Plain() {}
    }

    static class Mortal extends Plain implements Serializable, Cloneable {
        String name;

        Mortal(String name) {
            super(new Plain());
            this.name = name;
            if (name.equals("late")) refuse();
        }

        Mortal() { this(refuse()); }

        Mortal copy() throws CloneNotSupportedException { return (Mortal) clone(); }

        @Override protected void finalize() { finalized.add(getClass().getSimpleName() + " " + name); }
    }

    static class Spared extends Mortal {
        Spared(String name) { super(name); }

        @Override protected void finalize() {}
    }

    static class Doomed extends Spared {
        Doomed(String name) { super(name); }

        @Override protected void finalize() { finalized.add("Doomed " + name); }
    }

    static String refuse() { throw new IllegalStateException(); }

    static void makeObjects() throws Throwable {
        attempt("argument", () -> new Mortal(refuse()));
        attempt("before super", () -> new Mortal());
        attempt("after super", () -> new Mortal("late"));
        new Spared("spared");
        new Doomed("doomed");
        new Mortal("cloned").copy();
        for (int i = 0; i < 20; i++) Mortal.class.getDeclaredConstructor(String.class).newInstance("reflected");
        MethodHandles.lookup().findConstructor(Mortal.class, MethodType.methodType(void.class, String.class)).invoke("handled");
        var unsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        ((sun.misc.Unsafe) unsafe.get(null)).allocateInstance(Mortal.class);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(new Mortal("serialized"));
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Throwable {
        start(UnconstructedObjects::makeObjects).join();
        for (int i = 0; i < 3; i++) {
            System.gc();
            System.runFinalization();
        }
        await(() -> finalized.size() >= 27);
        show(finalized.stream().sorted().toArray());
    }
}
