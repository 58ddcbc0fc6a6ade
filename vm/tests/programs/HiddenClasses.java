// options: -Xmx32m

import static support.Support.*;

import java.lang.invoke.MethodHandles;
import java.lang.ref.*;
import java.util.function.Supplier;

/** A hidden class has class data and nestmates but no name to find, and is unloaded on its own. */
public class HiddenClasses {
    private static String secret = "secret";

    static class Body implements Supplier<Object> {
        public Object get() {
            try {
                return secret + MethodHandles.classData(MethodHandles.lookup(), "_", Integer.class);
            } catch (IllegalAccessException e) {
                return e;
            }
        }
    }

    static Reference<Object> use() throws Exception {
        Class<?> hidden = MethodHandles.lookup().defineHiddenClassWithClassData(classFile("HiddenClasses$Body"),
            42, true, MethodHandles.Lookup.ClassOption.NESTMATE).lookupClass();
        show(hidden.isHidden(), hidden.getName().startsWith("HiddenClasses$Body/"), hidden.getNestHost());
        show(((Supplier<?>) hidden.getDeclaredConstructor().newInstance()).get(), hidden.getCanonicalName());
        attempt("by name", () -> Class.forName(hidden.getName()));
        Class<?> unused = MethodHandles.lookup().defineHiddenClass(classFile("HiddenClasses$Body"), true).lookupClass();
        return new WeakReference<>(unused);
    }

    public static void main(String[] args) throws Throwable {
        Reference<Object> hidden = use();
        System.gc();
        show(hidden.get());
    }
}
