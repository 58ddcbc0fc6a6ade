// compiles: read write

import static support.Support.*;

import java.lang.invoke.MethodHandles;
import java.nio.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;

/** Touching a mapped file past its end is an InternalError each time, and harms nothing. */
public class MappedFiles {
    // HotSpot throws some time after the access.
    static void touch(String label, Action action) {
        attempt(label, () -> { action.run(); Thread.sleep(1); System.gc(); });
    }

    static long read(ByteBuffer buffer, int index) { return buffer.getLong(index); }

    static void write(ByteBuffer buffer, int index) { buffer.putInt(index, 1); }

    public static void main(String[] args) throws Throwable {
        try (FileChannel file = FileChannel.open(Files.createTempFile("mapped", null), StandardOpenOption.READ,
                StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            int far = 1 << 17;
            MappedByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, 2 * far);
            buffer.put(0, (byte) 7);
            file.truncate(100);
            touch("get", () -> buffer.get(far));
            touch("again", () -> buffer.get(far));
            touch("put", () -> buffer.putLong(far + 1, 1));
            touch("copy", () -> buffer.get(far, new byte[1000]));
            touch("volatile", () -> {
                int value = (int) MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder()).getVolatile(buffer, far);
            });
            heat(() -> { write(buffer, 8); read(buffer, 8); });
            for (int round = 0; round < 2; round++) {
                touch("compiled read", () -> sink = read(buffer, far));
                touch("compiled write", () -> write(buffer, far));
            }
            file.write(ByteBuffer.wrap(new byte[] {9}), far);
            show(buffer.get(0), buffer.get(far));
        }
    }
}
