package gclab.workloads.mutator;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Building, searching, splitting, comparing, hashing and encoding text. */
public final class Strings extends Workload {
    public static void main(String[] args) throws Exception {
        new Strings().launch(args);
    }

    private static final String[] WORDS = {
        "root", "mutator", "barrier", "nursery", "card", "région", "sweep", "forwarding"
    };

    private static long line(Dice dice) {
        StringBuilder builder = new StringBuilder();
        for (int i = 0; i < 12; i++) {
            builder.append(WORDS[dice.roll(WORDS.length)]).append(dice.roll(1000)).append(' ');
        }
        String text = builder.toString().trim();
        String[] words = text.split(" ");
        check(String.join(" ", words).equals(text), "splitting lost text");
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        check(new String(encoded, StandardCharsets.UTF_8).equals(text), "encoding lost text");
        return text.replace("card", "slot").hashCode() + text.indexOf("sweep")
                + words[0].toUpperCase(Locale.ROOT).compareTo(words[1].substring(2));
    }

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        long checksum = 0;
        for (int i = 0; i < size * 100; i++) {
            checksum = mix(checksum, line(dice));
        }
        return checksum;
    }
}
