import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongSupplier;

/** What one thread of a random program asks of the VM's own tables, each with a check. */
final class Services {
    private static final int KEPT = 8;

    private final String[] names = new String[KEPT];
    private final LongSupplier[] guests = new LongSupplier[KEPT];
    private final long[] guestSeals = new long[KEPT];
    private static volatile Mortal resurrected;

    /** A class that many loaders define. Only an instance keeps its statics alive. */
    public static final class Guest implements LongSupplier {
        private static long[] seal;

        public Guest(long value) {
            seal = new long[] {value};
        }

        @Override
        public long getAsLong() {
            return seal[0];
        }
    }

    private static final class GuestLoader extends ClassLoader {
        Class<?> define() throws IOException {
            try (InputStream file = Services.class.getResourceAsStream("Services$Guest.class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    private static final class Mortal {
        private final long seal;
        private final long[] contents;
        private boolean finalized;

        Mortal(long seal) {
            this.seal = seal;
            contents = new long[] {seal};
        }

        boolean isIntact() {
            return contents[0] == seal;
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            if (finalized || !isIntact()) {
                Mutator.failure = new AssertionError("finalized twice, or after it was freed");
            }
            finalized = true;
            resurrected = this;
        }
    }

    /** Both arguments are random, and the first is not negative. */
    void use(int choice, long seal) {
        int index = choice / 100 % KEPT;
        try {
            if (choice % 100 < 50) {
                intern(index, seal);
            } else if (choice % 100 < 90) {
                Mortal earlier = resurrected;
                Mutator.check(new Mortal(seal).isIntact() && (earlier == null || earlier.isIntact()),
                        "a resurrected object changed");
            } else if (choice % 100 < 97) {
                redeploy(index, seal);
            } else {
                Thread brief = new Thread(() -> intern(index, seal));
                brief.start();
                brief.join();
            }
        } catch (java.lang.reflect.InvocationTargetException wrapped) {
            throw (Error) wrapped.getCause();
        } catch (IOException | ReflectiveOperationException | InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    private void intern(int index, long seal) {
        String old = names[index];
        Mutator.check(old == null || new String(old).intern() == old, "an interned string was lost");
        names[index] = Long.toString(seal >>> 58).intern();
    }

    private void redeploy(int index, long seal) throws IOException, ReflectiveOperationException {
        Mutator.check(guests[index] == null || guests[index].getAsLong() == guestSeals[index],
                "a class with an instance lost its statics");
        guests[index] = (LongSupplier) new GuestLoader().define().getConstructor(long.class).newInstance(seal);
        guestSeals[index] = seal;
    }
}
