import static support.Support.*;

import java.io.*;
import java.util.*;
import java.util.function.Supplier;

/** Serialization of cycles, records, enums and lambdas, byte for byte. */
public class Serialization {
    static class Base { int notSaved = 1; }
    static class Node extends Base implements Serializable {
        static final Object INITIALISED = new Object();
        final double weight;
        transient String cache = "cache";
        Node next = this;

        Node(double weight) { this.weight = weight; notSaved = 2; }
        private Object readResolve() { show(weight, cache, notSaved, next == this); return "resolved"; }
    }
    record Entry(long key, Thread.State state) implements Serializable {}

    static Object copy(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(object); }
        show(bytes.size(), Arrays.hashCode(bytes.toByteArray()));
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Throwable {
        show(copy(new Node(1.5)), copy(new Entry(1L << 40, Thread.State.NEW)), copy(new float[][] {{1, 2}}));
        show(copy(new TreeMap<>(Map.of("a", List.of(1), "b", List.of()))));
        int captured = args.length;
        show(((Supplier<?>) copy((Supplier<Object> & Serializable) () -> captured + 1)).get());
        explain(() -> copy(new Object()));
    }
}
