import static support.Support.*;

import support.Assembler;

/** A call with more arguments than any method takes passes verification, and fails when it runs. */
public class WideCalls {
    static final String HANDLE = "java/lang/invoke/MethodHandle";

    static void call(String call, String first, int count) {
        String type = "(Ljava/lang/String;" + "I".repeat(count - 1) + ")J";
        Assembler caller = new Assembler(61, "Caller").main("J", "limits 700 0; "
            + "invokestatic WideCalls started ()L" + HANDLE + ";; " + first + "; " + "iconst_1; ".repeat(count - 1)
            + call + " " + type + "; lreturn");
        attempt(call + " " + count, () -> caller.runIn(new Assembler.Loader(WideCalls.class.getClassLoader(), caller)));
    }

    public static java.lang.invoke.MethodHandle started() {
        show("started");
        return java.lang.invoke.MethodHandles.constant(long.class, 1L);
    }

    public static void main(String[] args) {
        for (int count : new int[] {254, 255, 256, 600}) {
            call("invokevirtual " + HANDLE + " invoke", "ldc 'text", count);
            call("invokevirtual " + HANDLE + " invokeExact", "ldc 'text", count);
            call("invokevirtual " + HANDLE + " absent", "ldc 'text", count);
            call("invokestatic WideCalls absent", "ldc 'text", count);
            call("invokestatic WideCalls absent", "fconst_0", count);
        }
    }
}
