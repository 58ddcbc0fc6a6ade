package gclab.workloads.apps;

import gclab.workloads.Dice;
import gclab.workloads.LatencyHistogram;
import gclab.workloads.Team;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Embedded Tomcat serves a shop to clients in the same process, over the loopback interface.
 * Requests are due on a fixed schedule, and latency counts from when one was due. The schedule sets
 * the wall time: read this workload's latency and CPU time.
 */
public final class Tomcat extends Application {
    public static void main(String[] args) throws Exception {
        new Tomcat().launch(args);
    }

    private static final int CLIENTS = 2;
    private static final long NANOS_BETWEEN_REQUESTS = 2_000_000;
    private static final int SESSIONS_PER_UNIT = 100;
    private static final int REQUESTS_PER_UNIT = 25;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final LatencyHistogram latencies = new LatencyHistogram();
    private Object server;
    private int port;
    private String[] sessionIds;

    /** One connection, which is kept alive. */
    private final class Client implements AutoCloseable {
        private final Socket socket = new Socket(LOOPBACK, port);
        private final BufferedReader replies = new BufferedReader(
                new InputStreamReader(socket.getInputStream(), StandardCharsets.ISO_8859_1));

        Client() throws IOException {
            socket.setTcpNoDelay(true);
        }

        /** The first visit to a session begins it. */
        int visit(int session, int number) throws IOException {
            String id = sessionIds[session];
            String cookie = id == null ? "" : "Cookie: JSESSIONID=" + id + "\r\n";
            socket.getOutputStream().write(("GET /" + number + " HTTP/1.1\r\nHost: localhost\r\n"
                    + cookie + "\r\n").getBytes(StandardCharsets.ISO_8859_1));
            String line = replies.readLine();
            check(line != null && line.startsWith("HTTP/1.1 200"), "the server said " + line);
            while (!line.isEmpty()) {
                line = replies.readLine();
            }
            String[] reply = replies.readLine().split(",");
            check(id == null || id.equals(reply[0]), "a session is lost");
            check(Integer.parseInt(reply[1]) == Shop.BASKET_ITEMS
                    && reply[2].equals(Shop.item(number)), "a basket is wrong");
            sessionIds[session] = reply[0];
            return reply[2].hashCode();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    private void startServer() throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        server = create("org.apache.catalina.startup.Tomcat");
        call(server, "setBaseDir", Scratch.folder().toString());
        call(server, "setPort", 0);
        Object connector = call(server, "getConnector");
        call(connector, "setProperty", "address", LOOPBACK.getHostAddress());
        call(connector, "setProperty", "maxKeepAliveRequests", "-1");
        Object context = call(server, "addContext", "", null);
        call(context, "setSessionTimeout", -1);
        call(server, "addServlet", "", "shop", new Shop().asServlet());
        call(context, "addServletMappingDecoded", "/*", "shop");
        call(server, "start");
        port = (Integer) call(connector, "getLocalPort");
    }

    @Override
    protected void prepare(int size) throws Exception {
        // Tomcat's threads would keep the process alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            try {
                failure.printStackTrace();
            } finally {
                System.exit(1);
            }
        });
        startServer();
        sessionIds = new String[size * SESSIONS_PER_UNIT];
        try (Client client = new Client()) {
            for (int session = 0; session < sessionIds.length; session++) {
                client.visit(session, session);
            }
        }
    }

    private long shop(int seed, int requests) throws IOException {
        Dice dice = new Dice(seed);
        long checksum = 0;
        try (Client client = new Client()) {
            long due = System.nanoTime();
            for (int i = 0; i < requests; i++) {
                due += NANOS_BETWEEN_REQUESTS;
                while (System.nanoTime() < due) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                checksum = mix(checksum,
                        client.visit(dice.roll(sessionIds.length), dice.roll(1_000_000)));
                if (!isWarmingUp()) {
                    latencies.record(System.nanoTime() - due);
                }
            }
        }
        return checksum;
    }

    @Override
    protected long run(int size) throws Exception {
        return new Team() {
            @Override
            protected long work(int client) throws IOException {
                return shop(client + 1, size * REQUESTS_PER_UNIT);
            }
        }.run(CLIENTS, CLIENTS);
    }

    @Override
    protected void finish() throws Exception {
        System.err.println("gclab: latency" + latencies);
        call(server, "stop");
        call(server, "destroy");
    }
}
