import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** A goto for Java, which makes loops with several entries. A label's number is a literal from 0 to 5. */
final class Jumps {
    private Jumps() {}

    static native void label(int number);

    static native void jump(int number);

    private static void replace(MethodNode method, String name, IntFunction<AbstractInsnNode> replacement) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof MethodInsnNode call && call.owner.equals("Jumps") && call.name.equals(name)) {
                int number = call.getPrevious().getOpcode() - Opcodes.ICONST_0;
                // A try block that held only a label must not become empty.
                method.instructions.set(call.getPrevious(), new InsnNode(Opcodes.NOP));
                method.instructions.set(call, replacement.apply(number));
            }
        }
    }

    /** Replaces the calls of label and jump with what they stand for. */
    static byte[] insert(byte[] classFile) {
        ClassNode program = new ClassNode();
        new ClassReader(classFile).accept(program, ClassReader.SKIP_FRAMES);
        for (MethodNode method : program.methods) {
            Map<Integer, LabelNode> labels = new HashMap<>();
            replace(method, "label", number -> labels.computeIfAbsent(number, absent -> new LabelNode()));
            // javac drops a label that lies under a condition which is always false.
            replace(method, "jump", number -> labels.containsKey(number)
                    ? new JumpInsnNode(Opcodes.GOTO, labels.get(number)) : new InsnNode(Opcodes.NOP));
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
            @Override
            protected String getCommonSuperClass(String one, String other) {
                boolean isProgram = one.equals(program.name) || other.equals(program.name);
                return isProgram ? "java/lang/Object" : super.getCommonSuperClass(one, other);
            }
        };
        program.accept(writer);
        return writer.toByteArray();
    }
}
