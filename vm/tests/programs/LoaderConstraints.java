import static support.Assembler.*;
import static support.Support.*;

import support.Assembler;

/** Two loaders cannot pass an object between them as a class that they disagree about. */
public class LoaderConstraints {
    static final class Plugin extends ClassLoader {
        Plugin(ClassLoader parent) { super(parent); }

        void define(Assembler source) {
            byte[] bytes = source.bytes();
            defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** Nobody has loaded Shared when the loaders are tied together, and half of them die first. */
    static void openInManyLoaders(Assembler shared, Assembler provider) throws Throwable {
        ClassLoader parent = new Loader(null, shared, provider);
        Assembler user = new Assembler(61, "User").main("V", "invokestatic Provider get ()LShared;; return");
        Plugin[] plugins = new Plugin[200];
        for (int i = 0; i < plugins.length; i++) {
            plugins[i] = new Plugin(parent);
            plugins[i].define(user);
            user.runIn(plugins[i]);
        }
        for (int i = 1; i < plugins.length; i += 2) plugins[i] = null;
        System.gc();
        attempt("the first to define it", () -> plugins[100].define(shared));
        attempt("another plug-in", () -> plugins[0].define(shared));
        attempt("their parent", () -> parent.loadClass("Shared"));
    }

    public static void main(String[] args) throws Throwable {
        Assembler shared = new Assembler(61, "Shared");
        Assembler provider = new Assembler(61, "Provider").field(PUBLIC | STATIC, "field", "LShared;")
            .method(PUBLIC | STATIC, "get", "()LShared;", "aconst_null; areturn");
        for (String use : new String[] {"invokestatic Provider get ()LShared;", "getstatic Provider field LShared;"}) {
            ClassLoader parent = new Loader(null, shared, provider);
            Assembler user = new Assembler(61, "User").main("V", use + "; return");
            ClassLoader child = new ClassLoader(parent) {{
                for (byte[] bytes : new byte[][] {shared.bytes(), user.bytes()}) defineClass(null, bytes, 0, bytes.length);
            }};
            show(parent.loadClass("Shared") == child.loadClass("Shared"));
            attempt(use, () -> user.runIn(child));
        }
        openInManyLoaders(shared, provider);
    }
}
