package gclab.workloads.mutator;

import gclab.workloads.Workload;
import java.util.zip.Adler32;

/** JNI calls into the JDK's zip library: one with plain values, one with a critical region. */
public final class NativeCalls extends Workload {
    public static void main(String[] args) throws Exception {
        new NativeCalls().launch(args);
    }

    @Override
    protected long run(int size) {
        Adler32 sum = new Adler32();
        byte[] bytes = {1, 2, 3, 4};
        for (int i = 0; i < size * 20_000; i++) {
            sum.update(i);
            sum.update(bytes, 0, bytes.length);
        }
        return sum.getValue();
    }
}
