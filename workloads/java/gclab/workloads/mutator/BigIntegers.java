package gclab.workloads.mutator;

import gclab.workloads.Workload;
import java.math.BigInteger;

/** Arithmetic on numbers of a few words and of thousands, a modular power and decimal text. */
public final class BigIntegers extends Workload {
    public static void main(String[] args) throws Exception {
        new BigIntegers().launch(args);
    }

    private static final BigInteger SMALL_PRIME = mersenne(127), LARGE_PRIME = mersenne(1279);

    private static BigInteger mersenne(int bits) {
        return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
    }

    @Override
    protected long run(int size) {
        BigInteger small = BigInteger.TWO, factorial = BigInteger.ONE;
        for (int i = 0; i < size * 400; i++) {
            small = small.multiply(small).add(BigInteger.valueOf(i)).mod(SMALL_PRIME);
        }
        for (int i = 2; i < size * 40; i++) {
            factorial = factorial.multiply(BigInteger.valueOf(i));
        }
        BigInteger square = factorial.multiply(factorial).shiftLeft(5);
        check(square.divide(factorial).shiftRight(5).equals(factorial), "division is wrong");
        check(new BigInteger(factorial.toString()).equals(factorial), "the digits are wrong");
        check(small.modPow(LARGE_PRIME, LARGE_PRIME).equals(small), "Fermat's theorem does not hold");
        return mix(small.hashCode(), square.hashCode());
    }
}
