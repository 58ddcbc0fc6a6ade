// options: -Xmx32m

import static support.Support.*;

import java.lang.invoke.*;

/** Mutable and volatile call sites and switch points change their targets, across collections. */
public class CallSites {
    static MethodHandle giving(Object value) { return MethodHandles.constant(Object.class, value); }

    public static void main(String[] args) throws Throwable {
        for (CallSite site : new CallSite[] {new MutableCallSite(giving(0)), new VolatileCallSite(giving(0))}) {
            MethodHandle invoker = site.dynamicInvoker();
            System.gc();
            for (int i = 1; i <= 2; i++) {
                site.setTarget(giving(new int[] {i}));
                churn(12);
                for (int call = 0; call < 200; call++) sink = invoker.invokeExact();
                show(sink);
            }
        }
        attempt("no target", () -> new MutableCallSite(MethodType.methodType(void.class)).dynamicInvoker().invoke());
        SwitchPoint point = new SwitchPoint();
        MethodHandle guarded = point.guardWithTest(giving("valid"), giving("invalid"));
        show(guarded.invoke());
        start(() -> SwitchPoint.invalidateAll(new SwitchPoint[] {point})).join();
        show(guarded.invoke(), point.hasBeenInvalidated());
    }
}
