// releases: 17 21
// HotSpot 25 hangs if a thread allocates in a region.
// options: -Xmx32m
// collectors: all

import static support.Support.*;

/** JNI's critical regions, while other threads and the holder itself need memory. */
public class CriticalRegions {
    /** Adds one to each element, half of them before the action and half after it. */
    static native void incrementAround(int[] array, Runnable action);

    /** Holds the array until release() is called. */
    static native void hold(int[] array);
    static native boolean isHeld();
    static native void release();

    static volatile boolean mayBegin, hasBegun;

    public static void main(String[] args) throws Exception {
        System.loadLibrary("oracle");
        int[] held = new int[4];
        // While the region lasts this thread must not allocate, so it links what it will call.
        release();
        isHeld();
        Thread.sleep(1);
        Action allocate = () -> {
            await(() -> hasBegun);
            churn(60);
        };
        Thread[] allocators = {start(allocate), start(allocate)};
        Thread holder = start(() -> {
            await(() -> mayBegin);
            hold(held);
        });
        mayBegin = true;
        while (!isHeld()) Thread.sleep(1);
        hasBegun = true;
        // A collector that waits for the region must let this thread go on to end it.
        Thread.sleep(100);
        release();
        holder.join();
        for (Thread allocator : allocators) allocator.join();
        show(held);

        // HotSpot collects only when a region ends, so none allocates more than it has room for.
        int[] counts = new int[6];
        System.gc();
        for (int round = 0; round < 100; round++) incrementAround(counts, () -> churn(1));
        show(counts);
    }
}
