package gclab.workloads.apps;

import gclab.workloads.Dice;
import gclab.workloads.Team;
import java.io.Closeable;

/** Lucene answers term, boolean, phrase and prefix queries on two threads. Nearly all dies young. */
public final class LuceneSearch extends Lucene {
    public static void main(String[] args) throws Exception {
        new LuceneSearch().launch(args);
    }

    private static final int QUERIES_PER_TASK = 20;
    /** Past this only the index grows, or the work would go with the square of the size. */
    private static final int MOST_TASKS_PER_THREAD = 32;
    private static final int BEST_HITS = 10;

    private Closeable reader;
    private Object searcher;

    @Override
    protected void prepare(int size) throws Exception {
        writeCorpus(size);
        reader = index();
        audit(reader);
        searcher = create(PACKAGE + "search.IndexSearcher", reader);
    }

    private static String question(Dice dice) {
        String common = Prose.word(dice.roll(64));
        String rare = Prose.word(dice.roll(2048));
        return switch (dice.roll(5)) {
            case 0 -> rare;
            case 1 -> common + " | " + rare;
            case 2 -> common + " + " + rare;
            case 3 -> "\"" + common + " " + Prose.word(dice.roll(64)) + "\"";
            default -> rare + "*";
        };
    }

    /** Which of two equal hits comes first depends on the indexing threads, so only counts count. */
    private long answer(int task) throws Exception {
        Dice dice = new Dice(task + 1);
        long checksum = 0;
        try (Closeable analyzer = (Closeable) analyzer()) {
            Object parser = create(PACKAGE + "queryparser.simple.SimpleQueryParser", analyzer, BODY);
            for (int i = 0; i < QUERIES_PER_TASK; i++) {
                Object query = call(parser, "parse", question(dice));
                int count = (Integer) call(searcher, "count", query);
                Object best = call(searcher, "search", query, BEST_HITS);
                Object[] hits = (Object[]) best.getClass().getField("scoreDocs").get(best);
                check(hits.length == Math.min(count, BEST_HITS), "searching and counting disagree");
                checksum = mix(checksum, count);
            }
        }
        return checksum;
    }

    @Override
    protected long run(int size) throws Exception {
        return new Team() {
            @Override
            protected long work(int task) throws Exception {
                return answer(task);
            }
        }.run(THREADS, Math.min(size, MOST_TASKS_PER_THREAD) * THREADS);
    }

    @Override
    protected void finish() throws Exception {
        reader.close();
    }
}
