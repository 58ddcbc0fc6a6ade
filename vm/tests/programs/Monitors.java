// options: -Xmx32m

import static support.Support.*;

/** Monitors exclude, nest and signal while their objects move, and a spinner holds up nobody. */
public class Monitors {
    static int count, turn;
    static volatile boolean stop;

    static void nest(Object lock, int depth) throws Exception {
        synchronized (lock) {
            if (depth > 0) nest(lock, depth - 1);
            else { System.gc(); lock.wait(1); }
        }
    }

    public static void main(String[] args) throws Throwable {
        Thread spinner = start(() -> { while (!stop) {} });
        Object lock = new Object();
        int hash = lock.hashCode();
        nest(lock, 300);
        stop = true;
        spinner.join();
        inParallel(4, () -> {
            for (int i = 0; i < 10_000; i++) synchronized (lock) { count++; sink = new byte[1000]; }
        });
        Thread[] players = new Thread[3];
        for (int i = 0; i < 3; i++) {
            int me = i;
            players[i] = start(() -> {
                for (int round = 0; round < 50; round++) synchronized (lock) {
                    while (turn % 3 != me) lock.wait();
                    turn++;
                    lock.notifyAll();
                }
            });
        }
        for (Thread player : players) player.join();
        for (int i = 0; i < 20; i++) inParallel(10, () -> { synchronized (lock) { count++; } });
        show(count, turn, hash == lock.hashCode(), Thread.holdsLock(lock));
    }
}
