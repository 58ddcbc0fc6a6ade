import static support.Support.*;

import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.sql.*;

/** java.sql, which the platform loader defines: DriverManager checks its caller's loader. */
public class Sql {
    public static void main(String[] args) throws Throwable {
        explain(() -> DriverManager.getConnection("jdbc:none:"));
        Driver driver = (Driver) Proxy.newProxyInstance(Sql.class.getClassLoader(), new Class<?>[] {Driver.class},
            (self, method, arguments) -> switch (method.getName()) {
                case "acceptsURL" -> arguments[0].equals("jdbc:ours:");
                case "connect" -> throw new SQLException("refused", "08001");
                default -> "our driver";
            });
        DriverManager.registerDriver(driver);
        show(DriverManager.getDriver("jdbc:ours:"), DriverManager.drivers().count());
        explain(() -> DriverManager.getConnection("jdbc:ours:"));
        show(Timestamp.valueOf("2020-02-29 12:00:00.5").toLocalDateTime().plusYears(1), JDBCType.valueOf(Types.DECIMAL));
        show(new BigDecimal("2").sqrt(java.math.MathContext.DECIMAL128).pow(3));
    }
}
