#include "store/verdict.h"

#include <string.h>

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

void verdict_mark_wrong_results(struct store_experiment *experiment) {
    g_autofree struct ballot *ballots = g_new0(struct ballot, experiment->workload_count);
    for (size_t i = 0; i < experiment->workload_count; i++)
        ballots[i].votes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < experiment->run_count; i++) {
        struct store_run *run = &experiment->runs[i];
        if (run->status == STORE_OK)
            cast_vote(&ballots[run->workload],
                      trust_in(&experiment->configurations[run->configuration]), run->result);
    }
    for (size_t i = 0; i < experiment->run_count; i++) {
        struct store_run *run = &experiment->runs[i];
        const char *right = ballots[run->workload].leader;
        if (run->status != STORE_OK || g_strcmp0(run->result, right) == 0)
            continue;
        run->status = STORE_WRONG_RESULT;
        g_free(run->message);
        run->message = g_strdup(right ? "its output differs from the other runs'"
                                      : "the runs disagree on the output; if it varies by "
                                        "design, use --no-compare");
    }
    for (size_t i = 0; i < experiment->workload_count; i++)
        g_hash_table_unref(ballots[i].votes);
}
