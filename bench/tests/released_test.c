// The reference experiment of release 0.1.0 gives the figures that it gave then. The fixture has
// its runs and the tables which that release wrote from them, and is never written again.
#include "tests/sandbox.h"

#include <math.h>

TestSuite(released, .init = sandbox_enter, .fini = sandbox_leave);

// The rows, with the names of the columns first. No cell of these tables is quoted.
static GPtrArray *read_table(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(sandbox_read(path)), "\n", 0);
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines; *line; line++)
        g_ptr_array_add(rows, g_strsplit(*line, ",", 0));
    return rows;
}

// Null if the table has no such column.
static const char *cell_of(const GPtrArray *table, unsigned row, const char *column) {
    char **columns = table->pdata[0], **cells = table->pdata[row];
    for (size_t i = 0; columns[i] && cells[i]; i++)
        if (g_str_equal(columns[i], column))
            return cells[i];
    return NULL;
}

// The first correction in CHANGELOG.md: an interval is cut off where its figure ends.
static double cut_off(const char *column, double value) {
    if (g_str_has_suffix(column, "_low"))
        return fmax(value, g_str_has_prefix(column, "lbo_") ? 1 : 0);
    return g_str_has_suffix(column, "_percent_high") ? fmin(value, 100) : value;
}

// The second: stalls that overlap count once. Here only those of cms and g1 do, and very little.
// Any other figure may differ in the last of its nine digits, as the maths library rounds.
static double tolerance_of(const GPtrArray *table, unsigned row, const char *column) {
    const char *configuration = cell_of(table, row, "configuration");
    const char *figure = cell_of(table, row, "metric") ?: column;
    bool stalls = g_str_equal(configuration, "cms") || g_str_equal(configuration, "g1");
    bool adds_pauses =
        g_str_has_prefix(figure, "total_pause_ms") || g_str_has_prefix(figure, "gc_ms");
    return stalls && adds_pauses ? 0.01 : 1e-7;
}

static bool agree(const char *column, const char *then, const char *now, double tolerance) {
    if (g_str_equal(then, now))
        return true;
    char *then_end, *now_end;
    double expected = cut_off(column, g_ascii_strtod(then, &then_end));
    double actual = g_ascii_strtod(now, &now_end);
    bool are_numbers = *then && *now && !*then_end && !*now_end;
    return are_numbers && fabs(actual - expected) <= tolerance * fabs(expected);
}

static void expect_same_figures(const char *name, unsigned row_count) {
    g_autoptr(GPtrArray) old = read_table("released", name);
    g_autoptr(GPtrArray) new = read_table("reference", name);
    cr_assert_eq(old->len, 1 + row_count, "%s", name);
    cr_assert_eq(new->len, old->len, "%s", name);
    for (unsigned row = 1; row < old->len; row++) {
        for (char **column = old->pdata[0]; *column; column++) {
            const char *then = cell_of(old, row, *column), *now = cell_of(new, row, *column);
            if (!now || !agree(*column, then, now, tolerance_of(old, row, *column)))
                cr_assert_fail("%s, line %u: %s was %s, and is %s", name, row + 1, *column, then,
                               now ?: "missing");
        }
    }
}

Test(released, reference_experiment_has_the_same_figures) {
    sandbox_expect("tar -xzf \"$FIXTURES/reference-0.1.0.tar.gz\" && mkdir released && "
                   "mv reference/*.csv released && gclab report reference",
                   0, "Wrote reference/report.html");
    expect_same_figures("runs.csv", 264);
    expect_same_figures("summary.csv", 88);
    expect_same_figures("geomeans.csv", 97);
}
