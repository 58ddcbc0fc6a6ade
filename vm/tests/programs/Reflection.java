import static support.Support.*;

import java.lang.reflect.*;
import java.util.*;

/** What classes say of themselves, and reflective calls, fields and arrays. */
public class Reflection {
    static class Box<T extends Number> extends ArrayList<T> implements Comparable<Box<?>> {
        private static final long LIMIT = 7;
        protected volatile char letter = 'a';
        Map<String, ? super T[]> map;

        private Box(int capacity) { super(capacity); }
        public int compareTo(Box<?> other) { throw new IllegalStateException("inside"); }
        static double widen(long a, double b, Object... rest) throws java.io.IOException { return a + b + rest.length; }
    }
    record Pair(int left, List<String> right) {}
    enum Level { LOW { }, HIGH }

    static Object sorted(Object[] members) { return Arrays.stream(members).map(Object::toString).sorted().toList(); }

    public static void main(String[] args) throws Throwable {
        class Local {}
        for (Class<?> c : new Class<?>[] {Box.class, Pair.class, Level.LOW.getClass(), Local.class, Runnable.class,
                new Object() {}.getClass(), int.class, void.class, long[][].class, Box[].class}) {
            show(c.toGenericString(), c.getName(), c.getSimpleName(), c.getModifiers(), c.getGenericSuperclass());
            show(c.getInterfaces(), c.getDeclaringClass(), c.getEnclosingMethod(), c.getComponentType(), c.getNestHost());
            show(sorted(c.getDeclaredMethods()), sorted(c.getDeclaredConstructors()), c.getDeclaredFields());
            show(c.getRecordComponents(), c.isEnum(), Object.class.isAssignableFrom(c), c.getModule().getName());
        }
        show(sorted(Reflection.class.getDeclaredClasses()), sorted(Reflection.class.getNestMembers()));
        show(Box.class.getDeclaredField("map").getGenericType(), Pair.class.getDeclaredConstructors()[0].getParameters());
        Object box = Box.class.getDeclaredConstructor(int.class).newInstance((short) 3);
        Method widen = Box.class.getDeclaredMethod("widen", long.class, double.class, Object[].class);
        // The library generates a class for a method that is called often.
        for (int i = 0; i < 20; i++) show(widen.invoke(null, i, 'a', args));
        Field letter = Box.class.getDeclaredField("letter"), limit = Box.class.getDeclaredField("LIMIT");
        letter.set(box, 'z');
        show(letter.getLong(box), limit.get(null));
        Method compare = Comparable.class.getMethod("compareTo", Object.class);
        explain(() -> compare.invoke(box, box));
        attempt("receiver", () -> compare.invoke(args, box));
        attempt("count", () -> compare.invoke(box));
        attempt("narrowing", () -> compare.invoke(box, Box.class.getDeclaredConstructor(int.class).newInstance(1L)));
        attempt("final", () -> limit.set(null, 1));
        attempt("abstract", () -> Number.class.getConstructor().newInstance());
        attempt("closed module", () -> String.class.getDeclaredField("value").setAccessible(true));
        Object grid = Array.newInstance(long.class, 2, 2);
        Array.setInt(Array.get(grid, 1), 0, 5);
        show(grid, Array.getDouble(Array.get(grid, 1), 0), Array.getLength(grid), Class.forName("[[LReflection;"));
        attempt("element", () -> Array.set(grid, 0, "text"));
        attempt("index", () -> Array.get(grid, 2));
    }
}
