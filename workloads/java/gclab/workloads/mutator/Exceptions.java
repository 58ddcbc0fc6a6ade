package gclab.workloads.mutator;

import gclab.workloads.Workload;

/** Exceptions thrown by code and by the VM, through frames with finally blocks. */
public final class Exceptions extends Workload {
    public static void main(String[] args) throws Exception {
        new Exceptions().launch(args);
    }

    private long unwound;

    private int fail(int depth, int kind) {
        try {
            if (depth > 0) {
                return fail(depth - 1, kind);
            }
            if (kind == 0) {
                throw new IllegalStateException("thrown on purpose");
            }
            return kind == 1 ? kind / depth : (new int[0])[kind];
        } finally {
            unwound++;
        }
    }

    @Override
    protected long run(int size) {
        unwound = 0;
        for (int i = 0; i < size * 2000; i++) {
            try {
                fail(i % 8, i % 3);
                check(false, "nothing was thrown");
            } catch (RuntimeException expected) {
                unwound += expected.getClass().getName().length();
            }
        }
        return unwound;
    }
}
