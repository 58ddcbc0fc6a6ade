package gclab.workloads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs numbered tasks on a thread pool and mixes their results in the order of their numbers. */
public abstract class Team {
    protected abstract long work(int task) throws Exception;

    public final long run(int threads, int tasks) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<Future<Long>> results = new ArrayList<>();
            for (int i = 0; i < tasks; i++) {
                int task = i;
                results.add(pool.submit(new Callable<Long>() {
                    @Override
                    public Long call() throws Exception {
                        return work(task);
                    }
                }));
            }
            long checksum = 0;
            for (Future<Long> result : results) {
                checksum = Workload.mix(checksum, result.get());
            }
            return checksum;
        } catch (ExecutionException failure) {
            // An error ends the workload as it would on the main thread.
            if (failure.getCause() instanceof Error error) {
                throw error;
            }
            throw failure;
        } finally {
            pool.shutdownNow();
        }
    }
}
