package gclab.workloads.apps;

import java.io.Closeable;

/** Lucene indexes a corpus on two threads. Its buffers grow until they are flushed. */
public final class LuceneIndex extends Lucene {
    public static void main(String[] args) throws Exception {
        new LuceneIndex().launch(args);
    }

    @Override
    protected void prepare(int size) throws Exception {
        writeCorpus(size);
    }

    @Override
    protected long run(int size) throws Exception {
        try (Closeable reader = index()) {
            return audit(reader);
        }
    }
}
