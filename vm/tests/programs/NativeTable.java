// options: -Xmx32m

import static support.Support.*;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;

/** The functions of JNI's table, their edge cases and their errors: native_table.c calls them. */
public class NativeTable extends NativeMembers {
    abstract static class Abstract {
        abstract void missing();
    }

    static class Lazy {
        static { show("Lazy is initialised"); }
    }

    static class Broken {
        static int value = 1 / Integer.parseInt("0");
    }

    static class Defined {}

    static class Silent extends Exception {
        Silent(int code) {}
    }

    // Each hides a field of the other kind.
    static int hiddenInstance = 1;
    int hiddenStatic = 2;

    NativeTable() {}
    NativeTable(int divisor) { hiddenStatic /= divisor; }

    @Override int Int(int value) { return -value; }

    static native void types(Object self);
    static native void classes(ClassLoader loader, byte[] defined, Class<?> primitive, Class<?> lazy);
    static native void members(Object self);
    static native void arrays();
    static native void strings(String text);
    static native void references(Object object, Object heapBuffer, Object directView);
    static native void threads();
    static native int lock(Object object, boolean enter);
    static native int inCritical(int[] array);
    static native int été_$(int[][] a, String b);
    static native int rebound();

    static void report(String label, long number, Object object, Throwable thrown) {
        // Updates of JDK 17 word these in different ways.
        show(label, number, object, thrown instanceof LinkageError ? thrown.getClass() : thrown);
        System.gc();
    }

    static String describeThread() {
        Thread thread = Thread.currentThread();
        return thread.getName() + thread.isDaemon() + thread.getThreadGroup().getName() + thread.getContextClassLoader();
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("oracle");
        types(new NativeTable());
        classes(new ClassLoader() {}, classFile("NativeTable$Defined"), int.class, Lazy.class);
        members(new NativeTable());
        arrays();
        strings("a\0é€\ud83d\ude00");
        references(new WeakReference<>("referent"), ByteBuffer.allocate(1), ByteBuffer.allocateDirect(16).asIntBuffer());
        threads();
        Object first = new Object(), second = new Object();
        show(lock(first, true), lock(second, true), lock(first, true), lock(first, false), lock(first, false));
        System.gc();
        second.wait(1);
        show(Thread.holdsLock(first), Thread.holdsLock(second), lock(second, false));
        attempt("not the owner", () -> lock(first, false));
        int[] array = {1};
        show(inCritical(array), array, été_$(null, null));
    }
}

interface NativeGreeter {
    default int greet() { return 1; }
}

class NativeMembers implements NativeGreeter {
    boolean Boolean; byte Byte; char Char; short Short; int Int; long Long; float Float; double Double;
    static boolean sBoolean; static byte sByte; static char sChar; static short sShort;
    static int sInt; static long sLong; static float sFloat; static double sDouble;
    int hiddenInstance = 3;
    static int hiddenStatic = 4;

    boolean Boolean(boolean value) { return !value; }
    byte Byte(byte value) { return --value; }
    char Char(char value) { return --value; }
    short Short(short value) { return --value; }
    int Int(int value) { return --value; }
    long Long(long value) { return --value; }
    float Float(float value) { return --value; }
    double Double(double value) { return --value; }
    static boolean sBoolean(boolean value) { return value; }
    static byte sByte(byte value) { return ++value; }
    static char sChar(char value) { return ++value; }
    static short sShort(short value) { return ++value; }
    static int sInt(int value) { return ++value; }
    static long sLong(long value) { return ++value; }
    static float sFloat(float value) { return ++value; }
    static double sDouble(double value) { return ++value; }
}
