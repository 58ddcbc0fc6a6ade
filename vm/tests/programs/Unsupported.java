// options: -Xmx32m

import static support.Support.*;

import java.lang.reflect.Field;
import java.util.concurrent.Semaphore;
import sun.misc.*;
import sun.reflect.ReflectionFactory;

/** jdk.unsupported: Unsafe on and off the heap, ReflectionFactory and signals. */
public class Unsupported {
    static Object shared;
    int number = 1;
    Object reference;

    public static void main(String[] args) throws Throwable {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Unsupported old = (Unsupported) unsafe.allocateInstance(Unsupported.class);
        Object[] array = new Object[2];
        System.gc();
        Field shared = Unsupported.class.getDeclaredField("shared");
        unsafe.putObject(old, unsafe.objectFieldOffset(Unsupported.class.getDeclaredField("reference")), new int[] {1});
        unsafe.putObjectVolatile(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared), new int[] {2});
        unsafe.compareAndSwapObject(array, Unsafe.ARRAY_OBJECT_BASE_OFFSET + Unsafe.ARRAY_OBJECT_INDEX_SCALE, null, new int[] {3});
        churn(40);
        show(old.number, old.reference, Unsupported.shared, array);

        long address = unsafe.reallocateMemory(unsafe.allocateMemory(8), 16);
        unsafe.setMemory(address, 16, (byte) 1);
        unsafe.putShort(address + 3, (short) -1);
        byte[] copy = new byte[8];
        unsafe.copyMemory(null, address, copy, Unsafe.ARRAY_BYTE_BASE_OFFSET, 8);
        show(copy, unsafe.getAndAddLong(null, address + 8, 1), unsafe.getLong(address + 8), unsafe.addressSize());
        unsafe.freeMemory(address);
        explain(() -> unsafe.throwException(new Exception("checked")));
        show(((Unsupported) ReflectionFactory.getReflectionFactory()
            .newConstructorForSerialization(Unsupported.class, Object.class.getConstructor()).newInstance()).number);

        Semaphore handled = new Semaphore(0);
        Signal.handle(new Signal("TERM"), signal -> { show(signal); handled.release(); });
        Signal.raise(new Signal("TERM"));
        handled.acquire();
    }
}
