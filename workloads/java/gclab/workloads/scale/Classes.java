package gclab.workloads.scale;

import gclab.workloads.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;

/**
 * Loads, links, runs and unloads the same number of classes whatever the SIZE, with SIZE of them
 * alive at once. So its time is a cost per class. Half share a loader, and half have one each.
 */
public final class Classes extends Workload {
    public static void main(String[] args) throws Exception {
        new Classes().launch(args);
    }

    private static final int CLASSES = 10_000;
    /** One class in this many runs for long enough to be compiled. */
    private static final int HOT_PART = 10;
    private static final int HOT_CALLS = 10_000;
    private static final String TEMPLATE = "Sample00000";

    public abstract static class Base {
        public abstract int next(int value);
    }

    public static final class Sample00000 extends Base {
        private static final Object[] STATE = {"Sample00000", new int[4]};

        @Override
        public int next(int value) {
            return value * 31 + STATE.length;
        }
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** One character for each byte. */
    private String classFile;

    @Override
    protected void prepare(int size) throws IOException {
        check(CLASSES % size == 0, "SIZE divides " + CLASSES);
        try (InputStream in = getClass().getResourceAsStream("Classes$" + TEMPLATE + ".class")) {
            classFile = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }

    private Base newSample(Loader loader, int number) throws ReflectiveOperationException {
        String name = "Sample" + Integer.toString(100_000 + number).substring(1);
        byte[] bytes = classFile.replace(TEMPLATE, name).getBytes(StandardCharsets.ISO_8859_1);
        return (Base) loader.define(bytes).getConstructor().newInstance();
    }

    private long useClasses(Loader shared, int count) throws ReflectiveOperationException {
        Base[] samples = new Base[count];
        for (int i = 0; i < count; i++) {
            samples[i] = newSample(i % 2 == 0 ? shared : new Loader(), i);
        }
        long sum = 0;
        for (int i = 0; i < count; i++) {
            for (int call = i % HOT_PART == 0 ? HOT_CALLS : 1; call > 0; call--) {
                sum += samples[i].next(call);
            }
        }
        // A collection with all of them alive.
        System.gc();
        Reference.reachabilityFence(samples);
        return sum;
    }

    @Override
    protected long run(int size) throws ReflectiveOperationException {
        long sum = 0;
        for (int round = 0; round < CLASSES / size; round++) {
            sum += useClasses(new Loader(), size);
            System.gc();
        }
        return sum;
    }
}
