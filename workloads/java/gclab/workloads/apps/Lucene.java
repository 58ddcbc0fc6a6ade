package gclab.workloads.apps;

import gclab.workloads.Dice;
import gclab.workloads.Team;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.List;

/** What indexing and searching share: a corpus of Lucene documents and an index in memory. */
abstract class Lucene extends Application {
    static final String PACKAGE = "org.apache.lucene.";
    static final String BODY = "body";
    static final int THREADS = 2;
    private static final int DOCUMENTS_PER_UNIT = 200;
    private static final int WORDS_PER_DOCUMENT = 30;
    private static final int CHECKED_WORDS = 8;

    private final List<Object> documents = new ArrayList<>();
    private final int[] documentsWithWord = new int[CHECKED_WORDS];

    final void writeCorpus(int size) throws Exception {
        Dice dice = new Dice(1);
        Object stored = constant(PACKAGE + "document.Field$Store", "YES");
        Object notStored = constant(PACKAGE + "document.Field$Store", "NO");
        for (int id = 0; id < size * DOCUMENTS_PER_UNIT; id++) {
            String body = Prose.text(dice, WORDS_PER_DOCUMENT);
            for (int rank = 0; rank < CHECKED_WORDS; rank++) {
                documentsWithWord[rank] += body.contains(" " + Prose.word(rank) + " ") ? 1 : 0;
            }
            documents.add(List.of(create(PACKAGE + "document.StringField", "id", "" + id, stored),
                    create(PACKAGE + "document.TextField", BODY, body, notStored)));
        }
    }

    static Object analyzer() throws Exception {
        return create(PACKAGE + "analysis.standard.StandardAnalyzer");
    }

    /** Indexes the corpus and returns an open reader. */
    final Closeable index() throws Exception {
        Object directory = create(PACKAGE + "store.ByteBuffersDirectory");
        try (Closeable analyzer = (Closeable) analyzer();
                Closeable writer = (Closeable) create(PACKAGE + "index.IndexWriter", directory,
                        create(PACKAGE + "index.IndexWriterConfig", analyzer))) {
            new Team() {
                @Override
                protected long work(int thread) throws Exception {
                    for (int id = thread; id < documents.size(); id += THREADS) {
                        call(writer, "addDocument", documents.get(id));
                    }
                    return 0;
                }
            }.run(THREADS, THREADS);
        }
        return (Closeable) call(Class.forName(PACKAGE + "index.DirectoryReader"), "open", directory);
    }

    /** Compares the index with what was counted in the text. */
    final long audit(Object reader) throws Exception {
        check(call(reader, "numDocs").equals(documents.size()), "a document is lost");
        for (int rank = 0; rank < CHECKED_WORDS; rank++) {
            Object term = create(PACKAGE + "index.Term", BODY, Prose.word(rank));
            check(call(reader, "docFreq", term).equals(documentsWithWord[rank]), "a word is lost");
        }
        check(call(reader, "getSumTotalTermFreq", BODY)
                .equals((long) documents.size() * WORDS_PER_DOCUMENT), "a position is lost");
        return (Long) call(reader, "getSumDocFreq", BODY);
    }
}
