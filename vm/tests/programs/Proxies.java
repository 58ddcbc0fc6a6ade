import static support.Support.*;

import java.lang.reflect.*;
import java.util.function.LongBinaryOperator;

/** Dynamic proxies box their arguments, call default methods and wrap checked exceptions. */
public class Proxies {
    interface Greeter { default String greet() { return "hello " + this; } void fail(); int nothing(); }

    public static void main(String[] args) throws Throwable {
        Object proxy = Proxy.newProxyInstance(Proxies.class.getClassLoader(),
            new Class<?>[] {Greeter.class, LongBinaryOperator.class}, (self, method, arguments) -> {
                show(method, arguments);
                return switch (method.getName()) {
                    case "greet" -> InvocationHandler.invokeDefault(self, method);
                    case "applyAsLong" -> (Long) arguments[0] * (Long) arguments[1];
                    case "toString" -> "proxy";
                    case "fail" -> throw new Exception("checked");
                    default -> null;
                };
            });
        show(((Greeter) proxy).greet(), ((LongBinaryOperator) proxy).applyAsLong(1L << 33, 3));
        attempt("checked", ((Greeter) proxy)::fail);
        attempt("null for an int", ((Greeter) proxy)::nothing);
        Object open = Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (self, method, arguments) -> 1);
        show(Proxy.isProxyClass(open.getClass()), open.getClass().getModule().isNamed(), open.hashCode());
    }
}
