package gclab.workloads.apps;

import gclab.workloads.Dice;
import gclab.workloads.Team;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * A bank in an in-memory database. Tellers share its tables and indexes, but each keeps to the
 * accounts of one branch, so the outcome does not depend on how the threads interleave.
 */
abstract class Bank extends Application {
    private static final int BRANCHES = 4;
    private static final int ACCOUNTS_PER_BRANCH = 400;
    private static final int TRANSFERS_PER_BRANCH = 25;
    private static final int OPENING_BALANCE = 1000;

    private Connection bank;
    private int accounts;

    /** The JDBC URL of the database, which the first connection creates. */
    abstract String address();

    @Override
    protected void prepare(int size) throws SQLException {
        accounts = size * BRANCHES * ACCOUNTS_PER_BRANCH;
        bank = DriverManager.getConnection(address());
        try (Statement sql = bank.createStatement()) {
            sql.execute("CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT,"
                    + " owner VARCHAR(40), address VARCHAR(40), rate DECIMAL(9, 2),"
                    + " notes VARCHAR(400))");
            sql.execute("CREATE TABLE transfer (source INT, target INT, amount INT,"
                    + " memo VARCHAR(80))");
            sql.execute("CREATE INDEX by_source ON transfer (source)");
        }
        try (PreparedStatement open =
                bank.prepareStatement("INSERT INTO account VALUES (?, ?, ?, ?, ?, ?)")) {
            for (int id = 0; id < accounts; id++) {
                update(open, id, OPENING_BALANCE, "owner " + id, id + " High Street",
                        BigDecimal.valueOf(id, 2), " ".repeat(100 + id % 300));
            }
        }
    }

    private static void update(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        check(statement.executeUpdate() == 1, "a row is missing");
    }

    /** Returns the sum of the transfers that were committed. */
    private long serve(int branch, int transfers) throws SQLException {
        Dice dice = new Dice(branch + 1);
        long moved = 0;
        try (Connection teller = DriverManager.getConnection(address());
                PreparedStatement pay = teller.prepareStatement(
                        "UPDATE account SET balance = balance + ? WHERE id = ?");
                PreparedStatement record = teller.prepareStatement(
                        "INSERT INTO transfer VALUES (?, ?, ?, ?)")) {
            teller.setAutoCommit(false);
            for (int i = 0; i < transfers; i++) {
                int source = dice.rollSkewed(accounts / BRANCHES) * BRANCHES + branch;
                int target = dice.roll(accounts / BRANCHES) * BRANCHES + branch;
                int amount = 1 + dice.roll(100);
                update(pay, -amount, source);
                update(pay, amount, target);
                update(record, source, target, amount, Prose.text(dice, 5));
                if (dice.roll(10) == 0) {
                    teller.rollback();
                } else {
                    teller.commit();
                    moved += amount;
                }
            }
        }
        return moved;
    }

    private long query(String sql) throws SQLException {
        try (Statement statement = bank.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            long checksum = 0;
            while (rows.next()) {
                checksum = mix(checksum, rows.getLong(1));
            }
            return checksum;
        }
    }

    @Override
    protected long run(int size) throws Exception {
        long moved = new Team() {
            @Override
            protected long work(int branch) throws SQLException {
                return serve(branch, size * TRANSFERS_PER_BRANCH);
            }
        }.run(BRANCHES, BRANCHES);
        check(query("SELECT SUM(amount) FROM transfer GROUP BY MOD(source, " + BRANCHES + ")"
                + " ORDER BY MIN(MOD(source, " + BRANCHES + "))") == moved, "a transfer is lost");
        check(query("SELECT SUM(balance) FROM account") == (long) accounts * OPENING_BALANCE,
                "the books do not balance");
        long richest = query("SELECT id * balance FROM account WHERE id IN"
                + " (SELECT target FROM transfer) ORDER BY balance DESC, id"
                + " FETCH FIRST 100 ROWS ONLY");
        try (Statement sql = bank.createStatement()) {
            sql.execute("UPDATE account SET balance = " + OPENING_BALANCE + " WHERE balance <> "
                    + OPENING_BALANCE);
            sql.execute("TRUNCATE TABLE transfer");
        }
        return mix(moved, richest);
    }

    @Override
    protected void finish() throws SQLException {
        bank.close();
    }
}
