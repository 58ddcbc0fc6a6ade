// releases: 21
// options: --enable-preview

import java.util.concurrent.*;

/** StructuredTaskScope as JDK 21 has it: subtasks inherit scoped values, and a failure cancels. */
public class StructuredTasks21 {
    static final ScopedValue<String> USER = ScopedValue.newInstance();

    public static void main(String[] arguments) {
        ScopedValue.where(USER, "duke").run(() -> {
            try (var scope = new StructuredTaskScope.ShutdownOnFailure()) {
                var name = scope.fork(() -> USER.get());
                var isVirtual = scope.fork(() -> Thread.currentThread().isVirtual());
                scope.join();
                System.out.println(name.get() + " " + isVirtual.get());
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        try (var scope = new StructuredTaskScope.ShutdownOnFailure()) {
            scope.fork(() -> new CountDownLatch(1).await(1, TimeUnit.HOURS));
            scope.fork(() -> Integer.parseInt("many"));
            scope.join().throwIfFailed();
        } catch (Exception e) {
            System.out.println(e);
        }
        try (var scope = new StructuredTaskScope.ShutdownOnFailure()) {
            ScopedValue.where(USER, "other").run(() -> scope.fork(() -> 1));
        } catch (StructureViolationException e) {
            System.out.println("a fork under other bindings is refused");
        }
    }
}
