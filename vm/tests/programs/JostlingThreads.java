// options: -Xmx12m

import static support.Support.*;

import java.lang.management.*;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;

/** Monitors stay exclusive while they change hands, move, are waited on, and are inspected. */
public class JostlingThreads {
    static final class Room { int inside; }

    static final AtomicReferenceArray<Room> rooms = new AtomicReferenceArray<>(8);
    static final AtomicInteger visits = new AtomicInteger(), faults = new AtomicInteger();

    static void expect(boolean holds) { if (!holds) faults.incrementAndGet(); }

    static void visit(Room room, int choice) {
        expect(room.inside++ == 0);
        int hash = room.hashCode();
        synchronized (room) {
            sink = new byte[2000];
            switch (choice) {
                case 0 -> {
                    room.inside--;
                    try { room.wait(1); } catch (InterruptedException expected) { sink = null; }
                    expect(room.inside++ == 0);
                }
                case 1 -> room.notify();
                case 2 -> room.notifyAll();
                case 3 -> LockSupport.parkNanos(1000);
                default -> {}
            }
        }
        expect(hash == room.hashCode() && Thread.holdsLock(room) && --room.inside == 0);
    }

    static void wander() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        for (int step = 0; step < 1000; step++, visits.incrementAndGet()) {
            int place = random.nextInt(rooms.length());
            Room room = random.nextInt(10) == 0 ? new Room() : rooms.get(place);
            // A new room becomes known while its maker is inside.
            synchronized (room) {
                rooms.set(place, room);
                visit(room, random.nextInt(16));
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        for (int place = 0; place < rooms.length(); place++) rooms.set(place, new Room());
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        Thread[] threads = new Thread[12];
        for (int i = 0; i < threads.length; i++) threads[i] = start(JostlingThreads::wander);
        for (Thread thread : threads) {
            do {
                thread.interrupt();
                bean.dumpAllThreads(true, false);
                expect(bean.findDeadlockedThreads() == null);
                thread.join(10);
            } while (thread.isAlive());
        }
        show(visits, faults);
    }
}
