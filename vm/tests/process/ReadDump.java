import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Says what VisualVM's heap library finds of Subject in a dump. */
public class ReadDump {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        Instance link = (Instance) heap.getJavaClassByName("Subject").getValueOfStaticField("links");
        // Heated has its links in a frame.
        for (Object root : heap.getGCRoots())
            if (link == null && root instanceof JavaFrameGCRoot local
                    && local.getInstance().getJavaClass().getName().equals("Subject$Link"))
                link = local.getInstance();
        boolean rooted = link.getNearestGCRootPointer() != null;
        long count = 0, sum = 0;
        for (; link != null; link = (Instance) link.getValueOfField("next"), count++)
            sum += (Long) link.getValueOfField("number");
        System.out.println(count + " links that sum to " + sum + ", rooted: " + rooted);
        for (Object root : heap.getGCRoots())
            if (root instanceof ThreadObjectGCRoot thread)
                for (StackTraceElement frame : thread.getStackTrace())
                    System.out.println("frame: " + frame.getClassName() + "." + frame.getMethodName());
    }
}
