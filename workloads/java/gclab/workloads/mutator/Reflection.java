package gclab.workloads.mutator;

import gclab.workloads.Workload;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

/** Reflective construction, field access and calls, a proxy and a method handle. */
public final class Reflection extends Workload {
    public static void main(String[] args) throws Exception {
        new Reflection().launch(args);
    }

    public static final class Counter {
        public int value;

        public int add(int amount) {
            return value += amount;
        }
    }

    private static int invoke(MethodHandle add, Counter counter, int amount) {
        try {
            return (int) add.invokeExact(counter, amount);
        } catch (Error error) {
            throw error;
        } catch (Throwable unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }

    @Override
    protected long run(int size) throws ReflectiveOperationException {
        Constructor<Counter> constructor = Counter.class.getConstructor();
        Field value = Counter.class.getField("value");
        Method add = Counter.class.getMethod("add", int.class);
        MethodHandle handle = MethodHandles.lookup().unreflect(add);
        IntUnaryOperator identity = (IntUnaryOperator) Proxy.newProxyInstance(null,
                new Class<?>[] {IntUnaryOperator.class}, (proxy, method, args) -> args[0]);
        long checksum = 0;
        for (int i = 0; i < size * 3000; i++) {
            Counter counter = constructor.newInstance();
            value.setInt(counter, i);
            add.invoke(counter, identity.applyAsInt(i));
            check(invoke(handle, counter, i) == 3 * i, "a call was lost");
            checksum = mix(checksum, value.getInt(counter));
        }
        return checksum;
    }
}
