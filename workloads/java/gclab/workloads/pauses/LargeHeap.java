package gclab.workloads.pauses;

/** SIZE megabytes are alive. */
public final class LargeHeap extends Churn {
    public static void main(String[] args) throws Exception {
        new LargeHeap().launch(args);
    }

    @Override
    protected void prepare(int size) {
        fillStore(size);
    }
}
