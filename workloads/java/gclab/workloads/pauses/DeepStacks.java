package gclab.workloads.pauses;

import java.util.concurrent.CountDownLatch;

/** SIZE threads wait 200 frames deep, with an object in each frame, beside 64 MB. */
public final class DeepStacks extends Churn {
    public static void main(String[] args) throws Exception {
        new DeepStacks().launch(args);
    }

    private static final int DEPTH = 200;

    private final CountDownLatch release = new CountDownLatch(1);
    private CountDownLatch arrivals;
    private Thread[] threads;

    private void descend(int depth) throws InterruptedException {
        int[] local = {depth};
        if (depth < DEPTH) {
            descend(depth + 1);
        } else {
            arrivals.countDown();
            release.await();
        }
        check(local[0] == depth, "a frame's object changed");
    }

    @Override
    protected void prepare(int size) throws InterruptedException {
        arrivals = new CountDownLatch(size);
        threads = new Thread[size];
        for (int i = 0; i < size; i++) {
            threads[i] = new Thread(() -> {
                try {
                    descend(1);
                } catch (InterruptedException unexpected) {
                    check(false, "a thread was interrupted");
                }
            });
            threads[i].setDaemon(true);
            threads[i].start();
        }
        arrivals.await();
        fillStore(64);
    }

    @Override
    protected void finish() throws InterruptedException {
        release.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
