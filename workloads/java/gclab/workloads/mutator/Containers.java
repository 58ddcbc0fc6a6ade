package gclab.workloads.mutator;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The JDK's collections, with boxing, iterators and a stream. */
public final class Containers extends Workload {
    public static void main(String[] args) throws Exception {
        new Containers().launch(args);
    }

    private static long round(Dice dice) {
        List<Integer> list = new ArrayList<>();
        Map<Integer, Integer> counts = new HashMap<>();
        Deque<Integer> window = new ArrayDeque<>();
        for (int i = 0; i < 3000; i++) {
            Integer number = dice.roll(1500);
            list.add(number);
            counts.merge(number, 1, Integer::sum);
            window.addLast(number);
            if (window.size() > 100) {
                window.removeFirst();
            }
        }
        list.sort(null);
        int index = 0;
        for (Map.Entry<Integer, Integer> entry : new TreeMap<>(counts).entrySet()) {
            check(list.get(index).equals(entry.getKey()), "the list and the map disagree");
            index += entry.getValue();
        }
        return window.getFirst() + list.stream().filter(n -> n % 3 == 0).mapToLong(n -> n).sum();
    }

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        long checksum = 0;
        for (int i = 0; i < size; i++) {
            checksum = mix(checksum, round(dice));
        }
        return checksum;
    }
}
