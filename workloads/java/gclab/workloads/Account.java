package gclab.workloads;

/** What the servers store: a customer's latest order, a list of about 5 KB. */
final class Account {
    private static final int PER_MEGABYTE = Workload.MEGABYTE / 5300;
    private static final int ORDER_LINES = 40;

    private record Line(int cents, byte[] description, Line next) {}

    private Line lastOrder;
    private int lastTotal;

    static Account[] open(int megabytes) {
        Dice dice = new Dice(-1);
        Account[] accounts = new Account[megabytes * PER_MEGABYTE];
        for (int i = 0; i < accounts.length; i++) {
            accounts[i] = new Account();
            accounts[i].placeOrder(dice);
        }
        return accounts;
    }

    /** Returns the new order's total. */
    int placeOrder(Dice dice) {
        Line order = null;
        int total = 0;
        int price = dice.roll(10_000);
        for (int i = 0; i < ORDER_LINES; i++) {
            order = new Line(price + i, new byte[56 + 2 * i], order);
            total += price + i;
        }
        replaceOrder(order, total);
        return total;
    }

    private synchronized void replaceOrder(Line order, int total) {
        Workload.check(totalOf(lastOrder) == lastTotal, "an order changed");
        lastOrder = order;
        lastTotal = total;
    }

    private static int totalOf(Line order) {
        int total = 0;
        for (Line line = order; line != null; line = line.next) {
            total += line.cents;
        }
        return total;
    }
}
