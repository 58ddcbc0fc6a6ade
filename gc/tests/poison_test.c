// Under AddressSanitizer, every collector poisons what it frees.
#ifdef __SANITIZE_ADDRESS__
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <glib.h>
#include <sanitizer/asan_interface.h>

#include "pauses.h"

static void drop_a_list(struct check_thread *self) {
    enum { LENGTH = 50000 };
    for (uint32_t i = 0; i < LENGTH; i++)
        check_push(self, &self->roots[0], i);
    check_collect(self);
    const uint32_t *stale = check_value(self->roots[0]);
    cr_assert_not(__asan_address_is_poisoned(stale));
    self->roots[0] = GC_NULL;
    check_collect(self);
    cr_assert_eq(__asan_address_is_poisoned(stale), check_reclaims(), "%s",
                 gc_current_collector()->name);
}

ParameterizedTestParameters(poison, covers_dead_objects) {
    return pauses_collectors();
}

ParameterizedTest(const size_t *index, poison, covers_dead_objects) {
    g_autofree char *options = g_strdup_printf("-Xgc:%s -Xmx16m", gc_collector_at(*index)->name);
    pauses_run(options, drop_a_list);
}
#endif
