import static support.Assembler.*;
import static support.Support.*;

import java.lang.module.*;
import java.nio.file.*;
import java.util.Set;
import org.objectweb.asm.*;
import support.Assembler;

/** Access between modules, in a layer of our own, and the checks on sealed classes and nests. */
public class Modules {
    static Assembler answering(String name) { return new Assembler(61, name).main("I", "bipush 42; ireturn"); }

    static ClassLoader layer(Path jar) throws Exception {
        ClassWriter descriptor = new ClassWriter(0);
        descriptor.visit(61, Opcodes.ACC_MODULE, "module-info", null, null, null);
        ModuleVisitor module = descriptor.visitModule("ours", 0, null);
        module.visitRequire("java.base", 0, null);
        module.visitExport("shown", 0);
        try (FileSystem zip = FileSystems.newFileSystem(jar, java.util.Map.of("create", "true"))) {
            Files.write(zip.getPath("module-info.class"), descriptor.toByteArray());
            for (String name : new String[] {"shown", "kept"})
                Files.write(Files.createDirectory(zip.getPath(name)).resolve("A.class"), answering(name + "/A").bytes());
        }
        Configuration resolved = ModuleLayer.boot().configuration().resolve(ModuleFinder.of(jar), ModuleFinder.of(), Set.of("ours"));
        return ModuleLayer.boot().defineModulesWithOneLoader(resolved, null).findLoader("ours");
    }

    @SuppressWarnings("deprecation")
    public static void main(String[] args) throws Throwable {
        Path jar = Files.createTempDirectory("oracle").resolve("ours.jar");
        ClassLoader layer = layer(jar);
        show(layer.loadClass("kept.A").getModule());
        for (String target : new String[] {"shown/A run", "kept/A run", "jdk/internal/misc/VM initLevel"}) {
            Assembler caller = new Assembler(61, "Test").main("I", "invokestatic " + target + " ()I; ireturn");
            attempt(target, () -> caller.runIn(new Loader(layer, caller)));
        }
        Files.delete(jar);
        Files.delete(jar.getParent());

        for (String named : new String[] {"Test", "Stranger"}) {
            Assembler sealed = new Assembler(61, "Sealed");
            sealed.writer.visitPermittedSubclass(named);
            attempt("permits " + named, () -> new Assembler(61, PUBLIC, "Test", "Sealed").main("V", "return").run(sealed));
            Assembler host = new Assembler(61, "Host").field(PRIVATE | STATIC, "secret", "I");
            host.writer.visitNestMember(named);
            Assembler guest = new Assembler(61, "Test").main("I", "getstatic Host secret I; ireturn");
            guest.writer.visitNestHost("Host");
            attempt("nest of " + named, () -> guest.run(host));
        }
    }
}
