#include "store/verdict.h"

#include <string.h>

enum { QUOTED_WIDTH = 60, QUOTED_BEFORE = 20 };

struct ballot {
    int trust;
    GHashTable *votes;
    const char *leader; // NULL on a tie.
    size_t leading_votes;
};

static int trust_in(const struct store_configuration *configuration) {
    if (configuration->engine != STORE_GCLAB)
        return 3;
    return strstr(configuration->collector, ".so") ? 1 : 2;
}

static void cast_vote(struct ballot *ballot, int trust, char *result) {
    if (trust < ballot->trust)
        return;
    if (trust > ballot->trust) {
        g_hash_table_remove_all(ballot->votes);
        *ballot = (struct ballot){.trust = trust, .votes = ballot->votes};
    }
    size_t votes = GPOINTER_TO_SIZE(g_hash_table_lookup(ballot->votes, result)) + 1;
    g_hash_table_insert(ballot->votes, result, GSIZE_TO_POINTER(votes));
    if (votes >= ballot->leading_votes) {
        ballot->leader = votes > ballot->leading_votes ? result : NULL;
        ballot->leading_votes = votes;
    }
}

// A long line is quoted from a little before the place that matters.
static char *quote_line(const char *line, size_t place) {
    if (!*line)
        return g_strdup("the end of the output");
    const char *from = line + (place < QUOTED_WIDTH ? 0 : place - QUOTED_BEFORE);
    size_t length = strcspn(from, "\n");
    g_autofree char *part = g_utf8_make_valid(from, (gssize)MIN(length, QUOTED_WIDTH));
    return g_strdup_printf("'%s%s%s'", from > line ? "..." : "", part,
                           length > QUOTED_WIDTH ? "..." : "");
}

char *verdict_first_difference(const char *wrong, const char *right) {
    if (!wrong || !right || g_str_equal(wrong, right))
        return g_strdup("");
    size_t number = 1, line = 0, at = 0;
    for (; wrong[at] == right[at]; at++) {
        if (wrong[at] == '\n') {
            number++;
            line = at + 1;
        }
    }
    g_autofree char *found = quote_line(wrong + line, at - line);
    g_autofree char *expected = quote_line(right + line, at - line);
    return g_strdup_printf(": line %zu is %s, not %s", number, found, expected);
}

// A finished run with the right result or, where none is right, with any other than this one's.
static const struct store_run *find_rival(const struct store_experiment *experiment,
                                          const struct store_run *run, const char *right) {
    for (size_t i = 0; i < experiment->run_count; i++) {
        const struct store_run *other = &experiment->runs[i];
        if (other->workload == run->workload && other->status == STORE_OK &&
            (right ? g_str_equal(other->result, right) : !g_str_equal(other->result, run->result)))
            return other;
    }
    g_assert_not_reached();
}

static void explain(const struct store_experiment *experiment, struct store_run *run,
                    const char *right, verdict_output_reader *read) {
    g_autofree char *own = read(experiment, run);
    g_autofree char *other = read(experiment, find_rival(experiment, run, right));
    g_autofree char *difference = verdict_first_difference(own, other);
    g_free(run->message);
    run->message = right ? g_strconcat("its output differs from the other runs'", difference, NULL)
                         : g_strconcat("the runs disagree on the output", difference,
                                       "; if it varies by design, use --no-compare", NULL);
}

static bool is_wrong(const struct store_run *run, const struct ballot *ballots) {
    return run->status == STORE_OK && g_strcmp0(run->result, ballots[run->workload].leader) != 0;
}

void verdict_mark_wrong_results(struct store_experiment *experiment, verdict_output_reader *read) {
    g_autofree struct ballot *ballots = g_new0(struct ballot, experiment->workload_count);
    struct store_run *runs = experiment->runs;
    for (size_t i = 0; i < experiment->workload_count; i++)
        ballots[i].votes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < experiment->run_count; i++)
        if (runs[i].status == STORE_OK)
            cast_vote(&ballots[runs[i].workload],
                      trust_in(&experiment->configurations[runs[i].configuration]), runs[i].result);
    // Explaining looks for runs that finished, so it comes before any loses that status.
    for (size_t i = 0; i < experiment->run_count; i++)
        if (is_wrong(&runs[i], ballots))
            explain(experiment, &runs[i], ballots[runs[i].workload].leader, read);
    for (size_t i = 0; i < experiment->run_count; i++)
        if (is_wrong(&runs[i], ballots))
            runs[i].status = STORE_WRONG_RESULT;
    for (size_t i = 0; i < experiment->workload_count; i++)
        g_hash_table_unref(ballots[i].votes);
}
