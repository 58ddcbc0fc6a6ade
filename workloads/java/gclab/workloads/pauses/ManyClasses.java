package gclab.workloads.pauses;

import gclab.workloads.Dice;
import java.io.IOException;
import java.io.InputStream;

/** SIZE thousand classes, each with a loader of its own, are slowly replaced beside 64 MB. */
public final class ManyClasses extends Churn {
    public static void main(String[] args) throws Exception {
        new ManyClasses().launch(args);
    }

    public static final class Sample {
        static final Object[] STATE = {"sample", new int[4]};
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    private byte[] classFile;
    private Class<?>[] classes;

    private Class<?> newClass() throws ClassNotFoundException {
        Loader loader = new Loader();
        return Class.forName(loader.define(classFile).getName(), true, loader);
    }

    @Override
    protected void prepare(int size) throws IOException, ClassNotFoundException {
        try (InputStream in = getClass().getResourceAsStream("ManyClasses$Sample.class")) {
            classFile = in.readAllBytes();
        }
        classes = new Class<?>[size * 1000];
        for (int i = 0; i < classes.length; i++) {
            classes[i] = newClass();
        }
        fillStore(64);
    }

    @Override
    protected void onReplace(Dice dice) throws ClassNotFoundException {
        if (dice.roll(8) == 0) {
            classes[dice.roll(classes.length)] = newClass();
        }
    }
}
