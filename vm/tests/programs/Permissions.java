// releases: 17 21
// options: -Djava.security.manager=allow

import static support.Support.*;

import java.security.*;

/** Access control sees the stack's domains, up to a privileged frame and with its context. */
@SuppressWarnings("removal")
public class Permissions {
    static final Permission SECRET = new RuntimePermission("secret");

    static Object check() {
        AccessController.checkPermission(SECRET);
        return null;
    }

    public static void main(String[] args) throws Throwable {
        ProtectionDomain own = Permissions.class.getProtectionDomain();
        Policy.setPolicy(new Policy() {
            @Override
            public boolean implies(ProtectionDomain domain, Permission permission) { return domain == own; }
        });
        System.setSecurityManager(new SecurityManager());
        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        PrivilegedAction<Object> check = Permissions::check;
        PrivilegedAction<Object> privileged = () -> AccessController.doPrivileged(check);
        attempt("plain", Permissions::check);
        attempt("restricted", () -> AccessController.doPrivileged(check, nothing));
        attempt("privileged again", () -> AccessController.doPrivileged(privileged, nothing));
        AccessController.doPrivileged((PrivilegedAction<Thread>) () -> start(() -> attempt("inherited", Permissions::check)), nothing).join();
    }
}
