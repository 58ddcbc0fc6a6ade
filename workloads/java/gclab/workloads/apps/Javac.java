package gclab.workloads.apps;

import java.io.PrintWriter;
import java.util.spi.ToolProvider;

/** The JDK's compiler. The syntax trees of the whole program are live at once. */
public final class Javac extends JavaCompilation {
    public static void main(String[] args) throws Exception {
        new Javac().launch(args);
    }

    @Override
    boolean compile(String[] arguments, PrintWriter log) {
        return ToolProvider.findFirst("javac").orElseThrow().run(log, log, arguments) == 0;
    }
}
