// compiles: read

import static support.Support.*;

/** Code may be invalidated while it makes a failed check's exception, which must then still be thrown. */
public class CompiledFailures {
    static final int[] NUMBERS = {1, 2, 3};

    static int read(int index) {
        try {
            return NUMBERS[index];
        } catch (ArrayIndexOutOfBoundsException failure) {
            sink = failure;
            return -1;
        }
    }

    public static void main(String[] args) {
        int wrong = 0;
        for (int round = 0; round < 400_000; round++) {
            int index = round % 16;
            if (read(index) != (index < 3 ? index + 1 : -1)) wrong++;
        }
        show(wrong);
    }
}
