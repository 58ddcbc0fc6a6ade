package gclab.workloads.mutator;

import gclab.workloads.Dice;
import gclab.workloads.Workload;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Regular expressions that match short lines, and that search and rewrite a long text. */
public final class Patterns extends Workload {
    public static void main(String[] args) throws Exception {
        new Patterns().launch(args);
    }

    private static final Pattern LINE = Pattern.compile("(\\d+):(\\d+) (INFO|WARN) .* took (\\d+)ms");
    private static final Pattern ADDRESS = Pattern.compile("[\\w.]+@(\\w+)\\.example");

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        StringBuilder log = new StringBuilder();
        int lines = size * 100;
        long checksum = 0;
        for (int i = 0; i < lines; i++) {
            String line = dice.roll(24) + ":" + dice.roll(60) + (i % 9 == 0 ? " WARN" : " INFO")
                    + " mail to user" + dice.roll(999) + "@host.example took " + dice.roll(500) + "ms";
            Matcher matcher = LINE.matcher(line);
            check(matcher.matches(), "a line did not match");
            checksum = mix(checksum, matcher.group(4).hashCode() + line.split("\\s+").length);
            log.append(line).append('\n');
        }
        check(ADDRESS.matcher(log).results().count() == lines, "an address was missed");
        return mix(checksum, ADDRESS.matcher(log).replaceAll("<$1>").hashCode());
    }
}
