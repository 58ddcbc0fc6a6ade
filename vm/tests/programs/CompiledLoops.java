// compiles: compareField callIfPart storeIfArray callIfLarge sumFrom

import static support.Support.*;

/** What is merged or moved out of a loop does not lose the test that it rests on. */
public class CompiledLoops {
    static class Flags { int mode; long wide; byte narrow; }

    /** Each test is one instruction on memory, which is not a null check. */
    static int compareField(Flags flags) {
        if (flags.mode == 2) return 1;
        if (flags.wide == 0) return 2;
        return flags.narrow == 5 ? 3 : 0;
    }

    interface Whole { int size(); }

    interface Part extends Whole {}

    static class Large {
        int last() { return 0; }
    }

    static class A extends Large implements Part { public int size() { return 1; } int last() { return 1; } }
    static class B extends Large implements Part { public int size() { return 2; } int last() { return 2; } }
    static class C extends Large implements Part { public int size() { return 3; } int last() { return 3; } }
    static class D extends Large implements Part { public int size() { return 4; } int last() { return 4; } }
    static class E extends Large implements Part { public int size() { return 5; } int last() { return 5; } }
    static class F extends Large implements Part { public int size() { return 6; } int last() { return 6; } }

    // In each of these three the object's class has been read before the loop, and is tested inside it.

    static int callIfPart(Object object) {
        int sum = object.equals(null) ? 1 : 0;
        for (int i = 0; i < 8; i++)
            if (object instanceof Part part) sum += part.size();
        return sum;
    }

    static int callIfLarge(Object object) {
        int sum = object.equals(null) ? 1 : 0;
        for (int i = 0; i < 8; i++)
            if (object instanceof Large large) sum += large.last();
        return sum;
    }

    static int storeIfArray(Object object, Object value) {
        int sum = object.getClass().isArray() ? 1 : 0;
        for (int i = 0; i < 8; i++)
            if (object instanceof Object[] array) array[i & 1] = value;
        return sum;
    }

    static int sumFrom(int[] array, int start, int limit, int offset) {
        int sum = 0;
        try {
            for (int i = start; i <= limit; i += 2) sum += array[i + offset];
        } catch (ArrayIndexOutOfBoundsException outside) {
            return -sum;
        }
        return sum;
    }

    public static void main(String[] args) {
        Flags flags = new Flags();
        flags.wide = 1;
        heat(() -> compareField(flags));
        flags.narrow = 5;
        show(compareField(flags));
        flags.wide = 0;
        show(compareField(flags));
        flags.mode = 2;
        show(compareField(flags));

        Object[] objects = {new A(), new B(), new C(), new D(), new E(), new F(), "text", 1, 2L, new String[2],
            new Object[2], new Comparable<?>[2], new CharSequence[2], new java.io.Serializable[2], new int[2]};
        int sum = 0;
        for (int i = 0; i < 30_000; i++) {
            Object object = objects[i % objects.length];
            sum += callIfPart(object) + callIfLarge(object) + storeIfArray(object, "text");
        }
        show(sum);

        int[] ones = new int[20];
        java.util.Arrays.fill(ones, 1);
        heat(() -> sumFrom(ones, 0, 19, 0));
        int most = Integer.MAX_VALUE;
        show(sumFrom(ones, most - 9, most, 9 - most), sumFrom(ones, 0, most, 0), sumFrom(ones, 1, 19, most),
                sumFrom(ones, 30, 19, 0), sumFrom(ones, -most - 1, -most + 8, -most - 1));
    }
}
