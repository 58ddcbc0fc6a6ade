package gclab.workloads.apps;

import java.io.PrintWriter;

/** The Eclipse compiler. It keeps the program's declarations, and parses bodies unit by unit. */
public final class Ecj extends JavaCompilation {
    public static void main(String[] args) throws Exception {
        new Ecj().launch(args);
    }

    @Override
    boolean compile(String[] arguments, PrintWriter log) throws Exception {
        return (Boolean) call(Class.forName("org.eclipse.jdt.core.compiler.batch.BatchCompiler"),
                "compile", arguments, log, log, null);
    }
}
