// releases: 21 25
// options: --enable-preview --enable-native-access=ALL-UNNAMED

import static java.lang.foreign.ValueLayout.*;
import static support.Support.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.concurrent.atomic.AtomicLong;

/** java.lang.foreign: segments, calls of C, and calls from it. */
public class ForeignCalls {
    static final Linker LINKER = Linker.nativeLinker();

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().find(name).orElseThrow(), type, options);
    }

    static MemorySegment upcall(String name, FunctionDescriptor type, Arena arena) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(ForeignCalls.class, name, type.toMethodType()), type, arena);
    }

    static MemorySegment text(Arena arena, String text) {
        return arena.allocate(text.length() + 1).copyFrom(MemorySegment.ofArray(text.getBytes()));
    }

    static int compare(MemorySegment left, MemorySegment right) {
        churn(1);
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    static long inThreadOfC(long number) {
        show(Thread.currentThread().isDaemon());
        return number + 1;
    }

    static void callDown(Arena arena) throws Throwable {
        show(function("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS)).invoke(text(arena, "seven!!")),
            function("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT)).invoke(1.5f, 3),
            function("htons", FunctionDescriptor.of(JAVA_SHORT, JAVA_SHORT)).invoke((short) 0x80));
        MemorySegment pair = (MemorySegment) function("div",
            FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_INT, JAVA_INT), JAVA_INT, JAVA_INT)).invoke(arena, 17, 5);
        show(pair.toArray(JAVA_INT));
        MemorySegment buffer = arena.allocate(32);
        int length = (int) function("sprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_INT, JAVA_DOUBLE),
            Linker.Option.firstVariadicArg(2)).invoke(buffer, text(arena, "%d %.0f"), -3, 25.0);
        show(new String(buffer.asSlice(0, length).toArray(JAVA_BYTE)));
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        show(function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"))
            .invoke(state, -1), state.get(JAVA_INT, 0));
    }

    static void callUp(Arena arena) throws Throwable {
        MemorySegment numbers = arena.allocate(20, 4).copyFrom(MemorySegment.ofArray(new int[] {4, -1, 9, 0, 2}));
        AddressLayout pointer = ADDRESS.withTargetLayout(JAVA_INT);
        function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
            .invoke(numbers, 5L, 4L, upcall("compare", FunctionDescriptor.of(JAVA_INT, pointer, pointer), arena));
        show(numbers.toArray(JAVA_INT));
        MemorySegment word = arena.allocate(JAVA_LONG);
        function("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG))
            .invoke(word, MemorySegment.NULL, upcall("inThreadOfC", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG), arena), 41L);
        function("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS)).invoke(word.get(JAVA_LONG, 0), word);
        show(word.get(JAVA_LONG, 0));
    }

    /** The segment is large enough to be unmapped, so a late read would crash. */
    static void closeWhileRead() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment shared = arena.allocate(8 << 20, 8);
        AtomicLong rounds = new AtomicLong();
        Thread reader = start(() -> attempt("reader", () -> {
            for (long sum = 0; ; rounds.addAndGet(1 + sum))
                for (int i = 0; i < 1000; i++) sum += shared.getAtIndex(JAVA_LONG, i);
        }));
        await(() -> rounds.get() > 20);
        while (shared.scope().isAlive()) {
            try {
                arena.close();
            } catch (IllegalStateException inUse) {
                Thread.sleep(1);
            }
        }
        reader.join();
    }

    public static void main(String[] args) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            callDown(arena);
            callUp(arena);
            attempt("past the end", () -> arena.allocate(4).get(JAVA_INT, 4));
        }
        closeWhileRead();
    }
}
