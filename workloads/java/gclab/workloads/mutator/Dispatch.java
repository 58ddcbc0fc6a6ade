package gclab.workloads.mutator;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.util.function.LongBinaryOperator;

/** Virtual, interface and lambda calls with many receivers: it evaluates an expression tree. */
public final class Dispatch extends Workload {
    public static void main(String[] args) throws Exception {
        new Dispatch().launch(args);
    }

    private interface Expression {
        long evaluate(long x);
    }

    private record Constant(long value) implements Expression {
        @Override
        public long evaluate(long x) {
            return value();
        }
    }

    private abstract static class Binary implements Expression {
        Expression left;
        Expression right;

        abstract long apply(long a, long b);

        @Override
        public long evaluate(long x) {
            return apply(left.evaluate(x), right.evaluate(x));
        }
    }

    private static final class Sum extends Binary {
        @Override
        long apply(long a, long b) {
            return a + b;
        }
    }

    private static final class Product extends Binary {
        @Override
        long apply(long a, long b) {
            return a * (b | 1);
        }
    }

    private static final class Custom extends Binary {
        private final LongBinaryOperator operator;

        Custom(LongBinaryOperator operator) {
            this.operator = operator;
        }

        @Override
        long apply(long a, long b) {
            return operator.applyAsLong(a, b);
        }
    }

    private static Expression build(int depth, Dice dice) {
        if (depth == 0) {
            return dice.roll(2) == 0 ? new Constant(dice.roll(100)) : x -> x;
        }
        Binary node = switch (dice.roll(4)) {
            case 0 -> new Sum();
            case 1 -> new Product();
            case 2 -> new Custom((a, b) -> a ^ b);
            default -> new Custom((a, b) -> a - b);
        };
        node.left = build(depth - 1, dice);
        node.right = build(depth - 1, dice);
        return node;
    }

    @Override
    protected long run(int size) {
        Expression expression = build(8, new Dice(1));
        long checksum = 0;
        for (int x = 0; x < size * 250; x++) {
            checksum = mix(checksum, expression.evaluate(x));
        }
        return checksum;
    }
}
