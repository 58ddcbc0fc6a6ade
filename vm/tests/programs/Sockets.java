import static support.Support.*;

import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;

/** Blocking sockets and a selector, between two ends that this program opens on loopback. */
public class Sockets {
    public static void main(String[] args) throws Throwable {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback)) {
            Thread echo = start(() -> {
                try (Socket peer = server.accept()) { peer.getInputStream().transferTo(peer.getOutputStream()); }
            });
            try (Socket client = new Socket(loopback, server.getLocalPort())) {
                client.getOutputStream().write("echo".getBytes());
                System.gc();
                client.shutdownOutput();
                show(new String(client.getInputStream().readAllBytes()));
            }
            echo.join();
            server.setSoTimeout(5);
            attempt("nobody comes", server::accept);
        }
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0));
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel peer = server.accept(); Selector selector = Selector.open()) {
            peer.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            show(selector.selectNow(), client.write(ByteBuffer.allocate(1)), selector.select(), peer.read(ByteBuffer.allocate(8)));
            Thread reader = start(() -> attempt("interrupted", () -> client.read(ByteBuffer.allocate(1))));
            Thread.sleep(20);
            reader.interrupt();
            reader.join();
        }
    }
}
