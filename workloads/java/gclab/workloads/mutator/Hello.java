package gclab.workloads.mutator;

/** Start-up. It reports no iterations, so the harness measures the whole process. */
public final class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, world");
    }
}
