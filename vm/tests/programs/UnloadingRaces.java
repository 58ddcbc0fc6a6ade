// options: -Xmx24m
// collectors: all

import static support.Support.*;

import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

/** Threads use, share and drop classes in every way while others are being unloaded. */
public class UnloadingRaces {
    public static class Application implements IntUnaryOperator {
        static final Object[] STATE = {"state", new Application[1][1], new byte[2000]};

        public static int twice(int value) { return 2 * value; }

        public static int outliveLoader() {
            churn(1);
            return ((String) STATE[0]).length() + "constant".length();
        }

        public int applyAsInt(int value) {
            if (value < 0) throw new IllegalArgumentException("negative " + value);
            IntSupplier later = () -> twice(value);
            return later.getAsInt();
        }
    }

    static final String NAME = "UnloadingRaces$Application";
    static final byte[] BYTES = classFile(NAME);
    static final AtomicReferenceArray<Object> SHARED = new AtomicReferenceArray<>(16);

    /** Each of these is the only thing that keeps its class loaded. */
    static Object keeper(int kind) throws Throwable {
        Class<?> type = deploy(NAME, BYTES);
        IntUnaryOperator instance = (IntUnaryOperator) type.getConstructor().newInstance();
        switch (kind) {
            case 0: return instance;
            case 1: return Array.newInstance(type, 1, 0);
            case 2: return MethodHandles.publicLookup().findStatic(type, "twice", MethodType.methodType(int.class, int.class));
            case 3: return type.getMethod("outliveLoader");
            case 4: return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {IntSupplier.class}, (proxy, method, arguments) -> 4);
            default:
                try {
                    return instance.applyAsInt(-1);
                } catch (IllegalArgumentException failure) {
                    return failure;
                }
        }
    }

    static boolean works(Object keeper) throws Throwable {
        if (keeper instanceof IntUnaryOperator instance) return instance.applyAsInt(3) == 6;
        if (keeper instanceof Object[] array) return array[0].getClass().getComponentType().getName().equals(NAME);
        if (keeper instanceof MethodHandle handle) return (int) handle.invokeExact(4) == 8;
        if (keeper instanceof Method method) return method.invoke(null).equals(13);
        if (keeper instanceof IntSupplier proxy) return proxy.getAsInt() == 4;
        return keeper == null || ((Throwable) keeper).getStackTrace()[0].getMethodName().equals("applyAsInt");
    }

    public static void main(String[] args) throws Throwable {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 120;
        AtomicInteger turn = new AtomicInteger(), failures = new AtomicInteger();
        inParallel(3, () -> {
            for (int i = 0; i < rounds; i++) {
                int now = turn.getAndIncrement();
                if (!works(SHARED.getAndSet(now * 7 % SHARED.length(), keeper(now % 6)))) failures.incrementAndGet();
                if (now % 100 == 0) System.gc();
            }
        });
        show(turn, failures);
    }
}
