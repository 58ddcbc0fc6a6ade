package gclab.workloads.mutator;

import gclab.workloads.Workload;

/** Static calls and returns: recursion with one, two and three arguments. */
public final class Calls extends Workload {
    public static void main(String[] args) throws Exception {
        new Calls().launch(args);
    }

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    private static int takeuchi(int x, int y, int z) {
        if (y >= x) {
            return z;
        }
        return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
    }

    private static long choose(int n, int k) {
        return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k);
    }

    @Override
    protected long run(int size) {
        long checksum = 0;
        for (int i = 0; i < size; i++) {
            check(fibonacci(23) == 28657 && choose(18, 9) == 48620, "wrong arithmetic");
            checksum = mix(checksum, takeuchi(18, 12, 6));
        }
        return checksum;
    }
}
