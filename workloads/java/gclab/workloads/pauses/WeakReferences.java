package gclab.workloads.pauses;

import gclab.workloads.Dice;
import java.lang.ref.WeakReference;

/** SIZE thousand weak references, half of them to live objects, are renewed beside 64 MB. */
public final class WeakReferences extends Churn {
    public static void main(String[] args) throws Exception {
        new WeakReferences().launch(args);
    }

    private WeakReference<?>[] references;
    private Object[] held;

    private void renew(int index) {
        Object referent = new int[] {index};
        references[index] = new WeakReference<>(referent);
        held[index] = index % 2 == 0 ? referent : null;
    }

    @Override
    protected void prepare(int size) {
        references = new WeakReference<?>[size * 1000];
        held = new Object[references.length];
        for (int i = 0; i < references.length; i++) {
            renew(i);
        }
        fillStore(64);
    }

    @Override
    protected void onReplace(Dice dice) {
        for (int i = 0; i < 16; i++) {
            int index = dice.roll(references.length);
            check(held[index] == null || references[index].get() == held[index],
                    "a live referent was lost");
            renew(index);
        }
    }
}
