package gclab.workloads.apps;

import gclab.workloads.Dice;

/** Made-up text in which, as in real text, a few words are common and most are rare. */
final class Prose {
    private static final String CONSONANTS = "bdfghklmnprstvwz";
    private static final String VOWELS = "aeio";
    private static final int LONGEST_RANK_BITS = 20;

    private Prose() {}

    static String word(int rank) {
        StringBuilder word = new StringBuilder();
        for (int rest = rank + 64; rest > 0; rest >>= 6) {
            word.append(CONSONANTS.charAt(rest & 15)).append(VOWELS.charAt(rest >> 4 & 3));
        }
        return word.toString();
    }

    /** Words with a space before and after each. */
    static String text(Dice dice, int words) {
        StringBuilder text = new StringBuilder(" ");
        for (int i = 0; i < words; i++) {
            text.append(word(dice.roll(2 << dice.roll(LONGEST_RANK_BITS)))).append(' ');
        }
        return text.toString();
    }
}
