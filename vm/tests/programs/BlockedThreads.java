// options: -Xmx32m
// collectors: all

import static support.Support.*;

import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.zip.*;

/** Collections go on while one thread blocks in native code, one spins and one compresses. */
public class BlockedThreads {
    static volatile boolean stop;

    static void compress() throws Exception {
        byte[] text = "critical ".repeat(2000).getBytes(), packed = new byte[1000], back = new byte[text.length];
        Deflater deflater = new Deflater();
        deflater.setInput(text);
        deflater.finish();
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        inflater.inflate(back);
        deflater.end();
        inflater.end();
        if (!java.util.Arrays.equals(text, back)) show("damaged");
    }

    public static void main(String[] args) throws Throwable {
        Pipe pipe = Pipe.open();
        ByteBuffer received = ByteBuffer.allocate(1);
        Thread[] threads = {start(() -> pipe.source().read(received)), start(() -> { while (!stop) {} }),
            start(() -> { do compress(); while (!stop); })};
        for (int i = 0; i < 4; i++) { churn(12); System.gc(); }
        stop = true;
        pipe.sink().write(ByteBuffer.wrap(new byte[] {42}));
        for (Thread thread : threads) thread.join();
        show(received.array());
    }
}
