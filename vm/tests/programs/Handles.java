import static support.Support.*;

import java.lang.invoke.*;
import java.util.*;

/** Method handles of every kind, their conversions, and the combinators. */
public class Handles {
    static int counter = 1;
    private long field = 2;

    private String own(double d) { return "own " + d; }
    static long mixed(int a, long b, float c, Object d) { churn(1); return a + b + (long) c + d.hashCode(); }
    static boolean small(int n) { return n < 5; }
    static MethodType type(Class<?> result, Class<?>... arguments) { return MethodType.methodType(result, arguments); }
    @Override public String toString() { return "handles"; }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Handles self = (Handles) lookup.findConstructor(Handles.class, type(void.class)).invokeExact();
        MethodHandle mixed = lookup.findStatic(Handles.class, "mixed",
            type(long.class, int.class, long.class, float.class, Object.class));
        show((long) mixed.invokeExact(1, 1L << 40, 3f, (Object) "d"), mixed.invoke((byte) 1, 2, 'c', "d"));
        show(mixed.invokeWithArguments(1, 2, 3, 4), lookup.revealDirect(mixed));
        show(lookup.findVirtual(Handles.class, "own", type(String.class, double.class)).invoke(self, 1));
        show(lookup.findVirtual(Object.class, "toString", type(String.class)).invoke(self));
        show(lookup.findVirtual(List.class, "size", type(int.class)).invoke(List.of(1, 2)));
        show(lookup.findSpecial(Object.class, "equals", type(boolean.class, Object.class), Handles.class).invoke(self, self));
        lookup.findSetter(Handles.class, "field", long.class).invoke(self, 7);
        lookup.findStaticSetter(Handles.class, "counter", int.class).invoke(8);
        show(lookup.unreflectGetter(Handles.class.getDeclaredField("field")).invoke(self), counter);
        show(lookup.findStatic(Arrays.class, "asList", type(List.class, Object[].class)).invoke(1, "b", 3.0));

        MethodHandle sum = lookup.findStatic(Integer.class, "sum", type(int.class, int.class, int.class));
        MethodHandle next = MethodHandles.insertArguments(sum, 0, 1);
        MethodHandle small = lookup.findStatic(Handles.class, "small", type(boolean.class, int.class));
        MethodHandle identity = MethodHandles.identity(int.class);
        show(MethodHandles.guardWithTest(small, next, identity).invoke(3));
        show(MethodHandles.foldArguments(sum, next).invoke(4), MethodHandles.whileLoop(null, small, next).invoke());
        show(sum.asSpreader(int[].class, 2).invoke(new int[] {3, 4}), MethodHandles.invoker(sum.type()).invoke(sum, 1, 2));
        show(MethodHandles.catchException(MethodHandles.throwException(Object.class, Error.class), Error.class,
            MethodHandles.identity(Object.class)).invoke(new Error("caught")));
        // A handle that is called often is given code of its own.
        for (int i = 0; i < 300; i++) counter = (int) next.invokeExact(counter);
        show(counter);
        explain(() -> sum.invokeExact(1, 2L));
        attempt("missing", () -> lookup.findStatic(Handles.class, "missing", type(void.class)));
        attempt("private", () -> lookup.findGetter(String.class, "hash", int.class));
        attempt("null", () -> lookup.findVirtual(List.class, "size", type(int.class)).invoke(null));
    }
}
