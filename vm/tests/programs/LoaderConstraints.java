// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

import static support.Assembler.*;
import static support.Support.*;

import support.Assembler;

/** Two loaders cannot pass an object between them as a class that they disagree about. */
public class LoaderConstraints {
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
    }
}
