// options: -Xmx1200m
// runs: full

import static support.Support.*;

/** An array of 100 million references keeps young objects all along its length. */
public class HugeArray {
    public static void main(String[] args) throws Throwable {
        int[][] array = new int[100_000_000][];
        java.util.Arrays.fill(array, new int[] {1});
        for (int i = array.length - 1; i >= 0; i -= 997) array[i] = new int[] {i};
        churn(1000);
        System.gc();
        long sum = 0;
        for (int[] element : array) sum += element[0];
        show(sum);
    }
}
