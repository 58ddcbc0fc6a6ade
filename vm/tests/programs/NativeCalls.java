// options: -Xmx32m

import static support.Support.*;

import java.nio.ByteBuffer;

/** A user's own JNI library, native_calls.c, with collections inside its calls. */
public class NativeCalls {
    static double shared;
    Object field;

    static native double spill(byte a, double b, long c, float d, char e, short f, boolean g, Object h,
        int i, int j, double k, double l, double m, double n, double o, double p, float q);
    // The most that the VM puts on the stack itself, and one more.
    native long sixteen(long a, long b, long c, long d, long e, long f, long g, long h,
        long i, long j, long k, long l, long m, long n, long o, int[] p);
    static native long seventeen(long a, long b, long c, long d, long e, long f, long g, long h,
        long i, long j, long k, long l, long m, long n, long o, int[] p, float q, byte r);
    static native byte narrow(int value);
    static native int narrow(String overloaded);
    static native int registered();
    static native void unbound();
    static native Object[] throughLocals(int count);
    static native void remember(Object strong, Object weak);
    static native Object recall(boolean weak);
    static native void forget();
    static native boolean recycleLocals(Object object, int rounds);
    static native void scale(int[] array, boolean critical);
    static native String shout(String text);
    static native NativeCalls build(Object value);
    static native void rethrow(Runnable action);
    static native void onAttachedThread(Runnable action);
    static native ByteBuffer wrap();
    static native int staticInt(Class<?> holder, String name);
    static native String staticWord(Class<?> holder);
    static native void echoTwice();
    synchronized native boolean callBack();

    /** Nothing initialises these two, so only their constants have values. */
    interface Settings { int CONSTANT = 7, COMPUTED = "four".length(); String WORD = "inherited"; }
    static class Heir implements Settings {}
    static class Untouched { static final long CONSTANT = 1L << 40; }

    static long readByUnsafe() throws ReflectiveOperationException {
        var instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) instance.get(null);
        var field = Untouched.class.getDeclaredField("CONSTANT");
        return unsafe.getLong(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field));
    }

    static void echo(int whole, double real) { show(whole, real); }

    static void collect() { churn(4); System.gc(); }
    NativeCalls(long number, float real) { shared = number + real; }
    boolean holdsLock() { collect(); return Thread.holdsLock(this); }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("oracle");
        show(new NativeCalls(0, 0).sixteen(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, new int[16]),
                seventeen(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, new int[16], 17, (byte) -18));
        show(spill((byte) -1, 2, 1L << 40, 4, '\uffff', (short) -6, true, args, 9, 10, 11, 12, 13, 14, 15, 16, 17));
        show(narrow(0x1ff), narrow("é€\0"), registered(), throughLocals(1000)[999]);
        show(recycleLocals(args, 4_500_000));
        attempt("unbound", NativeCalls::unbound);
        attempt("no library", () -> System.loadLibrary("missing"));
        Object kept = new int[] {1};
        remember(kept, kept);
        kept = null;
        collect();
        show(recall(false), recall(true));
        forget();
        collect();
        show(recall(true));
        int[] array = {1, 2, 3};
        scale(array, false);
        inParallel(2, () -> { for (int i = 0; i < 2000; i++) scale(new int[2000], true); });
        scale(array, true);
        NativeCalls built = build(array);
        show(built.field, shared, built.callBack(), shout("quiet"), wrap().get(1));
        explain(() -> rethrow(() -> { throw new ArithmeticException(); }));
        show(staticInt(Heir.class, "CONSTANT"), staticInt(Heir.class, "COMPUTED"), staticWord(Heir.class), readByUnsafe());
        echoTwice();
        onAttachedThread(() -> { collect(); show(Thread.currentThread().getName()); });
    }
}
