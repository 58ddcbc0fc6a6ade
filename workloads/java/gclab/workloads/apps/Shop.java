package gclab.workloads.apps;

import gclab.workloads.Dice;
import java.io.Writer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The servlet that Tomcat serves. Each session has a basket. A request for /N replaces its oldest
 * item with one made from N, and gets back the session's id, the basket's size and the new item.
 */
final class Shop implements InvocationHandler {
    static final int BASKET_ITEMS = 50;
    private static final int WORDS_PER_ITEM = 30;
    private static final String PACKAGE = "jakarta.servlet.";

    private final Class<?> servlets = Class.forName(PACKAGE + "Servlet");
    private final Class<?> requests = Class.forName(PACKAGE + "http.HttpServletRequest");
    private final Class<?> sessions = Class.forName(PACKAGE + "http.HttpSession");
    private final Method getPathInfo = requests.getMethod("getPathInfo");
    private final Method getSession = requests.getMethod("getSession");
    private final Method getId = sessions.getMethod("getId");
    private final Method getAttribute = sessions.getMethod("getAttribute", String.class);
    private final Method setAttribute =
            sessions.getMethod("setAttribute", String.class, Object.class);
    private final Method getWriter =
            Class.forName(PACKAGE + "ServletResponse").getMethod("getWriter");

    private record Basket(Deque<String> items) {}

    Shop() throws ReflectiveOperationException {}

    static String item(int number) {
        return Prose.text(new Dice(number), WORDS_PER_ITEM);
    }

    Object asServlet() {
        return Proxy.newProxyInstance(servlets.getClassLoader(), new Class<?>[] {servlets}, this);
    }

    private void serve(Object request, Object response) throws Exception {
        int number = Integer.parseInt(((String) getPathInfo.invoke(request)).substring(1));
        Object session = getSession.invoke(request);
        Basket basket = (Basket) getAttribute.invoke(session, "basket");
        if (basket == null) {
            basket = new Basket(new ArrayDeque<>());
            for (int i = 0; i < BASKET_ITEMS; i++) {
                basket.items.add(item(number + i));
            }
            setAttribute.invoke(session, "basket", basket);
        }
        synchronized (basket) {
            basket.items.remove();
            basket.items.add(item(number));
            ((Writer) getWriter.invoke(response)).write(getId.invoke(session) + ","
                    + basket.items.size() + "," + basket.items.getLast() + "\n");
        }
    }

    @Override
    public Object invoke(Object servlet, Method method, Object[] arguments) throws Exception {
        if (method.getDeclaringClass() == Object.class) {
            return method.invoke(this, arguments);
        }
        if (method.getName().equals("service")) {
            serve(arguments[0], arguments[1]);
        }
        return null;
    }
}
