package gclab.workloads.apps;

/** The bank in H2, which keeps each row as objects in a copy-on-write tree. */
public final class H2 extends Bank {
    public static void main(String[] args) throws Exception {
        new H2().launch(args);
    }

    @Override
    String address() {
        return "jdbc:h2:mem:bank;LOCK_TIMEOUT=600000";
    }
}
