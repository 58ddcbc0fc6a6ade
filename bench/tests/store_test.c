#include "store/store.h"

#include <criterion/criterion.h>

Test(store, a_folder_without_a_plan_is_named) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(store_load("bench/tests", &error));
    cr_assert_str_eq(error->message, "bench/tests holds no experiment: it has no experiment.json");
}
