// options: -Xmx32m
// compiles: drive callHandle isOne

import static support.Support.*;

import java.lang.invoke.*;
import java.lang.ref.*;
import java.util.function.IntUnaryOperator;

/** Neither compiled code nor a profile keeps a loader alive, or is misled by the classes that follow it. */
public class CompiledUnloading {
    public static class Plugin implements IntUnaryOperator {
        static final int[] TABLE = {(int) Long.getLong("step").longValue()};
        static final Object SELF = new Plugin();

        public int applyAsInt(int x) { return x + TABLE[0] + (SELF == this ? 1 : 0) + Plugin.class.getName().length(); }
    }

    /** It belongs to a class that stays, and has the plug-in's method inlined. */
    static int drive(IntUnaryOperator operator, int x) { return operator.applyAsInt(x); }

    static int callHandle(MethodHandle handle, int x) throws Throwable { return (int) handle.invokeExact(x); }

    static boolean isOne(Object object) { return object instanceof IntUnaryOperator; }

    static Reference<ClassLoader> use(int step) throws Throwable {
        System.setProperty("step", Integer.toString(step));
        String name = "CompiledUnloading$Plugin";
        Class<?> plugin = deploy(name, classFile(name));
        IntUnaryOperator operator = (IntUnaryOperator) plugin.getConstructor().newInstance();
        MethodHandle handle = MethodHandles.publicLookup().findVirtual(IntUnaryOperator.class, "applyAsInt",
                MethodType.methodType(int.class, int.class)).bindTo(operator);
        heat(() -> { drive(operator, 1); operator.applyAsInt(0); callHandle(handle, 1); isOne(operator); });
        show(drive(operator, 1), callHandle(handle, 2), isOne(operator), isOne(handle));
        return new WeakReference<>(plugin.getClassLoader());
    }

    public static void main(String[] args) throws Throwable {
        for (int step = 0; step < 6; step++) {
            Reference<ClassLoader> loader = use(step);
            for (int tries = 0; tries < 10 && !loader.refersTo(null); tries++) {
                System.gc();
                Thread.sleep(5);
            }
            show("unloaded", loader.refersTo(null));
        }
    }
}
