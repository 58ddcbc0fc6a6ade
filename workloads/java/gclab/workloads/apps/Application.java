package gclab.workloads.apps;

import gclab.workloads.Workload;
import java.beans.Expression;

/**
 * A driver of someone else's program. Drivers name its classes only at run time, so that gclab
 * builds before the program is installed.
 */
abstract class Application extends Workload {
    /** Calls a public method of an object, or a static one of a class. */
    static Object call(Object target, String method, Object... arguments) throws Exception {
        return new Expression(target, method, arguments).getValue();
    }

    static Object create(String className, Object... arguments) throws Exception {
        return call(Class.forName(className), "new", arguments);
    }

    static Object constant(String className, String field) throws Exception {
        return Class.forName(className).getField(field).get(null);
    }
}
