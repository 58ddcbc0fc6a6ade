import static support.Support.*;

import java.util.function.*;

/** Virtual, interface, default, private and super calls, fields of every width, and lambdas. */
public class MethodSelection {
    interface Named { default String name() { return secret(); } private String secret() { return "i"; } }
    interface Titled extends Named { default String name() { return "t" + Named.super.name(); } }
    static class Base implements Named { int field = 1; Object make() { return "base"; } }
    static class Derived extends Base implements Titled, Cloneable {
        byte b = -1; long l = -2; char c = 'c'; Object o = "o"; short s = -3; double d = 4;
        int field = 2;
        String make() { return "derived " + super.make(); }
        Derived copy() throws Exception { return (Derived) clone(); }
    }
    sealed interface Shape permits Point {}
    record Point(int x, double y, String z) implements Shape {}

    static double many(int a, long b, float c, double d, Object e, byte f, long g, char h) {
        return a + b * c - d + e.hashCode() + f * g + h;
    }

    public static void main(String[] args) throws Throwable {
        Derived d = new Derived().copy();
        Base base = d;
        show(new Base().name(), base.name(), ((Named) d).name(), base.make(), base.field, d.field);
        show(d.b, d.l, d.c, d.o, d.s, d.d, many(1, 2, 3, 4, "e", (byte) -6, 1L << 40, 'h'));
        Shape p = new Point(1, -0.0, null);
        show(p, p.hashCode(), p.equals(new Point(1, 0.0, null)), Shape.class.getPermittedSubclasses());
        long captured = 1L << 40;
        IntFunction<int[]> maker = int[]::new;
        Supplier<Object> bound = base::make;
        Function<Integer, Long> adder = n -> n + captured;
        show(maker.apply(2), bound.get(), adder.andThen(String::valueOf).apply(1));
        show("é€" + d.b + d.l + d.c + null + 1.5f + d.d + true + p, ("he" + "llo") == "hello");
        show(new String("hello").intern() == "hello", "\0\ud83d\ude00".codePoints().toArray());
    }
}
