package gclab.workloads.apps;

/** The bank in Derby, which keeps rows in pages of bytes and compiles each query to a class. */
public final class Derby extends Bank {
    public static void main(String[] args) throws Exception {
        System.setProperty("derby.stream.error.file", "/dev/null");
        System.setProperty("derby.locks.waitTimeout", "-1");
        new Derby().launch(args);
    }

    @Override
    String address() {
        return "jdbc:derby:memory:bank;create=true";
    }
}
