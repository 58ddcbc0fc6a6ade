package gclab.workloads.apps;

import java.io.PrintWriter;
import java.util.List;

/** The Scala compiler. It takes all units through each phase, so all their trees stay live. */
public final class Scalac extends Compilation {
    public static void main(String[] args) throws Exception {
        new Scalac().launch(args);
    }

    private static final String UNIT = """
            class Unit%1$d[T: Ordering] {
              private var groups = Map.empty[String, List[T]]
              private var neighbour: Option[Unit%2$d[T]] = None

              def add(key: String, value: T): Unit =
                groups += key -> (value :: groups.getOrElse(key, Nil)).sorted
            }

            object Unit%1$d {
            %3$s
              def run(start: Long): Long = {
                var x = start
            %4$s    x
              }
            }
            """;
    private static final List<String> BODIES = List.of(
            "List(x, %dL).foldLeft(0L)(_ + _)\n",
            "Option(%d) match { case Some(step) if step > 0 => x + step; case _ => x }\n",
            "val (base, step) = (x, \"%d\".toLong); base + step\n",
            "var sum = x; var rest = %d; while (rest > 0) { sum += (rest + 1) / 2; rest /= 2 }; sum\n");

    private Scalac() {
        super(new Language(".scala", UNIT, "def step%d(x: Long): Long = {\n%s}\n", BODIES,
                List.of("-usejavacp", "-nowarn")));
    }

    /** It prints its complaints on standard error. */
    @Override
    boolean compile(String[] arguments, PrintWriter log) throws Exception {
        Object compiler = create("scala.tools.nsc.MainClass");
        call(compiler, "process", (Object) arguments);
        return !(Boolean) call(call(compiler, "reporter"), "hasErrors");
    }
}
