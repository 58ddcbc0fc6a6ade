package gclab.workloads.mutator;

import gclab.workloads.Dice;
import gclab.workloads.Team;
import gclab.workloads.Workload;
import java.util.HashMap;
import java.util.Map;

/** The same independent, allocating tasks on as many threads as -Dthreads=N says. */
public final class Scaling extends Workload {
    public static void main(String[] args) throws Exception {
        new Scaling().launch(args);
    }

    @Override
    protected long run(int size) throws Exception {
        return new Team() {
            @Override
            protected long work(int task) {
                Dice dice = new Dice(task);
                Map<Integer, int[]> map = new HashMap<>();
                for (int i = 0; i < 15_000; i++) {
                    map.put(dice.roll(4000), new int[4]);
                }
                return map.size();
            }
        }.run(Integer.getInteger("threads", 1), size);
    }
}
