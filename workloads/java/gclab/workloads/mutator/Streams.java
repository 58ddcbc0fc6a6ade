package gclab.workloads.mutator;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Long pipelines that group and sort, and many short ones. */
public final class Streams extends Workload {
    public static void main(String[] args) throws Exception {
        new Streams().launch(args);
    }

    private record Sale(String shop, int item, int price) {}

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        List<Sale> sales = Stream
                .generate(() -> new Sale("shop " + dice.roll(40), dice.roll(500), dice.roll(100)))
                .limit(size * 400L).toList();
        Map<String, Long> takings = sales.stream().collect(Collectors.groupingBy(
                Sale::shop, TreeMap::new, Collectors.summingLong(Sale::price)));
        check(takings.values().stream().mapToLong(Long::longValue).sum()
                == sales.stream().mapToLong(Sale::price).sum(), "grouping lost a sale");
        long checksum = sales.stream().filter(sale -> sale.price() > 50)
                .sorted(Comparator.comparing(Sale::shop).thenComparingInt(Sale::item))
                .map(Sale::item).distinct().toList().hashCode();
        for (int i = 0; i + 5 <= sales.size(); i++) {
            String[] shops = sales.subList(i, i + 5).stream().filter(sale -> sale.item() % 2 == 0)
                    .map(Sale::shop).toArray(String[]::new);
            checksum = mix(checksum, shops.length);
        }
        return mix(checksum, takings.hashCode());
    }
}
