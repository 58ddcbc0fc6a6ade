import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** A goto for Java, which makes loops with several entries. A label's number is a literal from 0 to 5. */
final class Jumps {
    private Jumps() {}

    static native void label(int number);

    static native void jump(int number);

    /** Replaces the calls of the two methods above with what they stand for. */
    static byte[] insert(byte[] classFile) {
        ClassNode program = new ClassNode();
        new ClassReader(classFile).accept(program, ClassReader.SKIP_FRAMES);
        for (MethodNode method : program.methods) {
            Map<Integer, LabelNode> labels = new HashMap<>();
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode call && call.owner.equals("Jumps")) {
                    LabelNode label = labels.computeIfAbsent(call.getPrevious().getOpcode(), absent -> new LabelNode());
                    method.instructions.remove(call.getPrevious());
                    method.instructions.set(call, call.name.equals("label") ? label : new JumpInsnNode(Opcodes.GOTO, label));
                }
            }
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
