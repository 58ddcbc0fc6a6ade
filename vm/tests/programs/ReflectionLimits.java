// options: -ea:ReflectionLimits$Checked -ea:support... -dsa

import static support.Support.*;

import java.lang.reflect.*;
import java.util.*;

/** Conversions and refusals in reflective calls and arrays, odd classes, and assertions. */
public class ReflectionLimits {
    static class Checked { static void run() { assert false : "on"; } }
    static class Broken { static int value = Integer.parseInt("x"); }
    private abstract static class Abstract { Abstract() {} }
    protected interface Nested {}

    public static double wide(double value) { return value; }
    public static char letter(char value) { return value; }
    public long whole(long value) { return value; }

    static Object outcome(java.util.concurrent.Callable<Object> action) {
        try {
            return action.call();
        } catch (Throwable failure) {
            return failure + " / " + failure.getCause();
        }
    }

    public static void main(String[] args) throws Throwable {
        Object[] values = {true, (byte) -1, (short) 2, 'c', 4, 5L << 40, 6.5f, 7.5, "text", null};
        Class<?> own = ReflectionLimits.class;
        Method whole = own.getMethod("whole", long.class);
        for (Object value : values) {
            Object[] arguments = {value};
            show(outcome(() -> own.getMethod("wide", double.class).invoke(null, arguments)),
                outcome(() -> own.getMethod("letter", char.class).invoke(null, arguments)),
                outcome(() -> whole.invoke(new ReflectionLimits(), arguments)));
            for (Object array : new Object[] {new boolean[1], new short[1], new float[1], new String[1]})
                show(outcome(() -> { Array.set(array, 0, value); return Array.get(array, 0); }));
        }
        show(outcome(() -> whole.invoke(null, 1)), outcome(() -> whole.invoke(new ReflectionLimits())));
        for (Object array : new Object[] {null, "", new Object[1], new byte[0], new char[] {'a'}, new long[1], new boolean[1]})
            show(outcome(() -> Array.getLength(array)), outcome(() -> Array.getInt(array, 0)),
                outcome(() -> { Array.setInt(array, 0, 3); return Array.getDouble(array, 0); }));
        for (Class<?> type : new Class<?>[] {void.class, int.class, Array.newInstance(int.class, new int[255]).getClass()})
            for (int[] lengths : new int[][] {{}, {-1}, {0, -2}, {1, 2}})
                show(outcome(() -> Array.newInstance(type, lengths).getClass()));
        explain(() -> Abstract.class.getDeclaredConstructor().newInstance());
        show(Class.class.getMethod("isAssignableFrom", Class.class).invoke(Object.class, String.class));
        attempt("null class", () -> Object.class.isAssignableFrom(null));

        class Local {}
        for (Class<?> type : new Class<?>[] {void.class, int[][].class, Abstract[].class, Nested.class, Local.class, new Object() {}.getClass()})
            show(type.getName(), type.getModifiers(), type.getSuperclass(), type.getInterfaces(), type.getDeclaringClass(),
                type.getEnclosingMethod(), type.getSimpleName(), type.getNestHost(), type.getSigners(),
                type.getDeclaredMethods(), type.getModule().getName(), type.getPackage(), type.getAnnotations());
        show(String.class.getPackage(), Arrays.asList(Package.getPackages()).contains(List.class.getPackage()));

        for (int i = 0; i < 2; i++) show(outcome(() -> Broken.value));
        try {
            sink = Broken.value;
        } catch (NoClassDefFoundError again) {
            show(again.getCause().getStackTrace()[3]);
        }
        explain(Checked::run);
        show(own.desiredAssertionStatus(), support.Support.class.desiredAssertionStatus(), String.class.desiredAssertionStatus());
        own.getClassLoader().setClassAssertionStatus("ReflectionLimits", true);
        show(own.desiredAssertionStatus(), Checked.class.desiredAssertionStatus(), Broken.class.desiredAssertionStatus(),
            support.Support.class.desiredAssertionStatus());
    }
}
