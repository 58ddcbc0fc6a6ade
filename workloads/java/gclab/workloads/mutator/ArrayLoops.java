package gclab.workloads.mutator;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.util.Arrays;

/** Loops over primitive arrays: a sieve, a matrix product and a sort. */
public final class ArrayLoops extends Workload {
    public static void main(String[] args) throws Exception {
        new ArrayLoops().launch(args);
    }

    private static int countPrimes(int limit) {
        boolean[] composite = new boolean[limit];
        int primes = 0;
        for (int i = 2; i < limit; i++) {
            if (!composite[i]) {
                primes++;
                for (int multiple = 2 * i; multiple < limit; multiple += i) {
                    composite[multiple] = true;
                }
            }
        }
        return primes;
    }

    private static double sumOfSquare(int order, Dice dice) {
        double[][] matrix = new double[order][order];
        for (double[] row : matrix) {
            for (int j = 0; j < order; j++) {
                row[j] = dice.roll(100) / 8.0;
            }
        }
        double sum = 0;
        for (int i = 0; i < order; i++) {
            for (int j = 0; j < order; j++) {
                for (int k = 0; k < order; k++) {
                    sum += matrix[i][k] * matrix[k][j];
                }
            }
        }
        return sum;
    }

    private static int median(int count, Dice dice) {
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = dice.roll(1_000_000);
        }
        Arrays.sort(numbers);
        return numbers[count / 2];
    }

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        long checksum = 0;
        for (int i = 0; i < size; i++) {
            check(countPrimes(100_000) == 9592, "wrong count of primes");
            checksum = mix(checksum, (long) sumOfSquare(48, dice) + median(10_000, dice));
        }
        return checksum;
    }
}
