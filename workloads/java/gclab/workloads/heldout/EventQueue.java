package gclab.workloads.heldout;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.util.PriorityQueue;

/** A discrete-event simulation. Most events fire soon after they are made, and a few much later. */
public final class EventQueue extends Workload {
    public static void main(String[] args) throws Exception {
        new EventQueue().launch(args);
    }

    private static final int EVENTS_PER_MEGABYTE = MEGABYTE / 480;
    private static final int FIRINGS_PER_EVENT = 4;

    private record Leg(int distance, Leg next) {}

    private record Event(long time, Leg route, double[] readings) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return Long.compare(time, other.time);
        }
    }

    private static Event schedule(long now, Dice dice) {
        Leg route = null;
        int total = 0;
        for (int legs = 1 + dice.roll(16); legs > 0; legs--) {
            route = new Leg(legs, route);
            total += legs;
        }
        double[] readings = new double[1 + dice.roll(56)];
        readings[readings.length - 1] = total;
        return new Event(now + dice.rollSkewed(1 << 30), route, readings);
    }

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        PriorityQueue<Event> queue = new PriorityQueue<>();
        int pending = size * EVENTS_PER_MEGABYTE;
        while (queue.size() < pending) {
            queue.add(schedule(0, dice));
        }
        long now = 0;
        for (int i = 0; i < pending * FIRINGS_PER_EVENT; i++) {
            Event event = queue.remove();
            int total = 0;
            for (Leg leg = event.route; leg != null; leg = leg.next) {
                total += leg.distance;
            }
            check(event.time >= now && event.readings[event.readings.length - 1] == total,
                    "an event changed");
            now = event.time;
            queue.add(schedule(now, dice));
        }
        return now;
    }
}
