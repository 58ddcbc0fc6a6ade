// -XX:MinorCopyPercent, on each collector that has an Eden.
#include <criterion/criterion.h>
#include <glib.h>

#include "pauses.h"

static const char *const collectors[] = {"generational", "parallel", "cms", "g1"};

static struct criterion_test_params eden_collectors(void) {
    static size_t indexes[] = {0, 1, 2, 3};
    return cr_make_param_array(size_t, indexes, G_N_ELEMENTS(collectors));
}

// Returns the percentage of Eden that had been filled by the next pause.
static size_t allocate_until_pause(struct check_thread *self, bool survives) {
    size_t bytes = 0, eden = check_statistics().spaces[0].capacity;
    for (uint64_t pauses = check_pause_count(); check_pause_count() == pauses; bytes += NODE_SIZE) {
        check_push(self, &self->roots[0], 0);
        if (!survives)
            self->roots[0] = GC_NULL;
    }
    return 100 * bytes / eden;
}

static void run(size_t index, const char *option, void (*body)(struct check_thread *self)) {
    g_autofree char *options =
        g_strdup_printf("-Xgc:%s -Xms48m -Xmx48m %s -XX:-VerifyHeap", collectors[index], option);
    pauses_run(options, body);
}

static void vary_survival(struct check_thread *self) {
    for (unsigned i = 0; i < 3; i++)
        cr_assert_lt(allocate_until_pause(self, true), 25);
    cr_assert(pauses_noted("of Eden free"));
    for (unsigned i = 0; i < 8; i++)
        allocate_until_pause(self, false);
    cr_assert_gt(allocate_until_pause(self, false), 95);
}

ParameterizedTestParameters(eden, is_collected_early_only_while_much_survives) {
    return eden_collectors();
}

ParameterizedTest(const size_t *index, eden, is_collected_early_only_while_much_survives) {
    run(*index, "-Xmn8m -XX:MinorCopyPercent=20", vary_survival);
}

static void fill_eden(struct check_thread *self) {
    cr_assert_gt(allocate_until_pause(self, true), 95);
}

ParameterizedTestParameters(eden, fills_by_default) {
    return eden_collectors();
}

ParameterizedTest(const size_t *index, eden, fills_by_default) {
    run(*index, "-XX:NewRatio=2", fill_eden);
}
