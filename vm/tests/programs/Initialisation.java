import static support.Support.*;

/** Initialisation is lazy, superclass first, once, safe among threads, and fails for good. */
public class Initialisation {
    static int note(String name) { show("initialising", name); return 1; }
    interface Plain { int X = note("Plain"); }
    interface WithDefault { int X = note("WithDefault"); default void method() {} }
    static class Parent { static int inherited = note("Parent"); }
    static class Child extends Parent implements Plain, WithDefault {
        static final String CONSTANT = "constant";
        static int own = note("Child");
    }
    static class Top { static int x = note("Top"); }
    static class Bottom extends Top { static int y = note("Bottom"); }
    static class Broken { static int x = 1 / (note("Broken") - 1); }
    static class Egg { static int x = Hen.x + 1; }
    static class Hen { static int x = Egg.x + 1; }
    static class Slow {
        static int x;
        static { churn(4); x = note("Slow"); }
    }

    public static void main(String[] args) throws Throwable {
        show(Child.CONSTANT, new Child[1].length, Child.class);
        Class.forName("Initialisation$Child", false, Child.class.getClassLoader());
        show(Child.inherited);
        new Child();
        show(Child.own, Plain.X, Bottom.y, Egg.x, Hen.x);
        for (int i = 0; i < 3; i++) attempt("broken", () -> sink = Broken.x);
        try { sink = Broken.x; } catch (NoClassDefFoundError e) { show(e, e.getCause()); }
        inParallel(4, () -> show(Slow.x));
    }
}
