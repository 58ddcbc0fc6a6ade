// releases: 21 25
// except: compiled

import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.net.*;
import java.net.http.*;
import java.util.*;
import java.util.concurrent.*;

/** Virtual threads that block on loopback sockets, bare and beneath HTTP. */
public class VirtualThreadsOnSockets {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    public static void main(String[] arguments) throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            echo(threads);
            interruptRead();
            http(threads);
        }
    }

    static void echo(ExecutorService threads) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 50, LOOPBACK)) {
            List<Future<Integer>> replies = new ArrayList<>();
            for (int client = 0; client < 8; client++) {
                byte[] message = new byte[1000 * client];
                threads.submit(() -> {
                    try (Socket socket = server.accept()) {
                        return socket.getInputStream().transferTo(socket.getOutputStream());
                    }
                });
                replies.add(threads.submit(() -> {
                    try (Socket socket = new Socket(LOOPBACK, server.getLocalPort())) {
                        socket.getOutputStream().write(message);
                        socket.shutdownOutput();
                        return socket.getInputStream().readAllBytes().length;
                    }
                }));
            }
            for (Future<Integer> reply : replies)
                System.out.println("echoed " + reply.get());
        }
    }

    // Unlike a platform thread, a virtual one is woken by an interrupt, which closes its socket.
    static void interruptRead() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, LOOPBACK);
                Socket socket = new Socket(LOOPBACK, server.getLocalPort())) {
            CountDownLatch timedOut = new CountDownLatch(1);
            Thread reader = Thread.startVirtualThread(() -> {
                for (int timeout : new int[] {20, 0}) {
                    try {
                        socket.setSoTimeout(timeout);
                        socket.getInputStream().read();
                    } catch (IOException e) {
                        System.out.println(e + ", closed " + socket.isClosed());
                    }
                    timedOut.countDown();
                }
            });
            timedOut.await();
            Thread.sleep(50);
            reader.interrupt();
            reader.join();
        }
    }

    static void http(ExecutorService threads) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                String body = new String(exchange.getRequestBody().readAllBytes());
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(body.toUpperCase(Locale.ROOT).getBytes());
            }
        });
        server.start();
        URI uri = new URI("http", null, LOOPBACK.getHostAddress(), server.getAddress().getPort(),
                "/", null, null);
        try (HttpClient client = HttpClient.newBuilder().executor(threads).build()) {
            List<Future<HttpResponse<String>>> responses = new ArrayList<>();
            for (String word : List.of("mark", "sweep", "copy")) {
                HttpRequest request = HttpRequest.newBuilder(uri)
                        .POST(HttpRequest.BodyPublishers.ofString(word)).build();
                responses.add(threads.submit(
                        () -> client.send(request, HttpResponse.BodyHandlers.ofString())));
            }
            for (Future<HttpResponse<String>> response : responses)
                System.out.println(response.get().statusCode() + " " + response.get().body());
        } finally {
            server.stop(0);
        }
    }
}
