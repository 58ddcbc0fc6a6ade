// releases: 17 21
// options: -Djava.security.manager=allow

import static support.Assembler.*;
import static support.Support.*;

import support.Assembler;

/** The security manager is asked about the package of a class that code names. */
@SuppressWarnings("removal")
public class PackageAccess {
    static final String FORBIDDEN = "java/util/zip/";

    public static void main(String[] args) {
        Assembler[] tests = {
            new Assembler(61, "Test").main("V", "new java/util/Random; return"),
            new Assembler(61, "Test").main("V", "new " + FORBIDDEN + "CRC32; return"),
            new Assembler(61, "Test").main("V", "iconst_1; anewarray [L" + FORBIDDEN + "CRC32;; return"),
            new Assembler(61, "Test").main("V", "ldc 'java.util.zip.CRC32; "
                + "invokestatic java/lang/Class forName (Ljava/lang/String;)Ljava/lang/Class;; return"),
            new Assembler(61, PUBLIC, "Test", FORBIDDEN + "CRC32").main("V", "return"),
            new Assembler(61, PUBLIC, "Test", OBJECT, FORBIDDEN + "Checksum").main("V", "return"),
        };
        System.setSecurityManager(new SecurityManager() {
            @Override public void checkPermission(java.security.Permission permission) {}

            @Override public void checkPackageAccess(String name) {
                if (name.equals("java.util.zip")) throw new SecurityException(name);
            }
        });
        for (Assembler test : tests) explain(test::run);
    }
}
