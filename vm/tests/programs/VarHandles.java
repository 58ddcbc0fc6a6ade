// options: -Xmx32m

import static support.Support.*;

import java.lang.invoke.*;
import java.nio.ByteOrder;

/** Var handles on fields, statics, arrays and views, with atomic stores into old objects. */
public class VarHandles {
    static long total;
    byte small;
    double real;
    Object reference;

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandle total = lookup.findStaticVarHandle(VarHandles.class, "total", long.class);
        VarHandle small = lookup.findVarHandle(VarHandles.class, "small", byte.class);
        VarHandle real = lookup.findVarHandle(VarHandles.class, "real", double.class);
        VarHandle reference = lookup.findVarHandle(VarHandles.class, "reference", Object.class);
        VarHandle element = MethodHandles.arrayElementVarHandle(int[][].class);
        VarHandles old = new VarHandles();
        int[][] table = new int[3][];
        System.gc();
        show(reference.compareAndSet(old, null, new int[] {1}), reference.compareAndSet(old, null, "no"));
        show(element.getAndSet(table, 0, new int[] {2}), element.compareAndExchange(table, 1, null, new int[] {3}));
        element.setRelease(table, 2, new int[] {4});
        churn(40);
        show(reference.getAcquire(old), table);
        inParallel(4, () -> {
            for (int i = 0; i < 1001; i++) { total.getAndAdd(1L << 32); small.getAndAdd(old, (byte) 1); real.getAndAdd(old, 0.5); }
        });
        show(total.getVolatile(), small.getOpaque(old), old.real);
        byte[] bytes = new byte[10];
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN).set(bytes, 1, 0x0102030405060708L);
        show(bytes, element.toMethodHandle(VarHandle.AccessMode.GET).invoke(table, 2));
        attempt("bounds", () -> element.get(table, 3));
        attempt("type", () -> small.set(old, "text"));
        attempt("mode", () -> reference.getAndAdd(old, 1));
    }
}
