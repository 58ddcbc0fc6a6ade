// Any stored experiment is either analysed or refused with a message. The input is a plan, a form
// feed and one run; it is written out in the folder $FUZZ_SCRATCH.
#include "report/findings.h"
#include "report/tables.h"
#include "support/files.h"

#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size);
size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(char *data, size_t size, size_t room);

static void write_file(const char *directory, const char *name, const char *data, size_t size) {
    g_autofree char *path = g_build_filename(directory, name, NULL);
    unlink(path); // GLib waits for the disk before it replaces a file.
    g_assert_true(g_file_set_contents(path, data, (gssize)size, NULL));
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    const char *run = memchr(data, '\f', size);
    if (!run)
        return 0;
    const char *directory = g_getenv("FUZZ_SCRATCH");
    g_autofree char *job = g_build_filename(directory, "runs", "1", NULL);
    g_assert_true(files_make_folder(job, NULL));
    write_file(directory, "experiment.json", data, run - data);
    write_file(job, "0-1.json", run + 1, data + size - run - 1);

    g_autoptr(GError) error = NULL;
    struct analysis *analysis = analysis_load(directory, &error);
    g_assert_true(!analysis != !error);
    if (analysis) {
        g_assert_true(analysis->experiment->run_count <= 1);
        g_assert_nonnull(analysis_typical(analysis, 0, NULL));
        g_array_unref(findings_of(analysis));
        table_free(tables_summary(analysis));
    }
    analysis_free(analysis);
    return 0;
}

// Changes to bytes seldom leave JSON whole, so most changes replace one value.
size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t room, unsigned seed) {
    static const char *const values[] = {
        "0",      "1",         "2",           "-1",
        "0.5",    "1e308",     "1000000",     "9223372036854775807",
        "null",   "true",      "false",       "\"\"",
        "\"ok\"", "\"crash\"", "\"hotspot\"", "\"malloc\"",
        "[]",     "[[]]",      "[\"\"]",      "{}",
        "[{}]"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len(data, (gssize)size);
    const char *colon = strchr(text->str + g_rand_int(random) % (size + 1), ':');
    if (!colon || g_rand_int(random) % 8 == 0)
        return LLVMFuzzerMutate(data, size, room);
    // The old value stays, under a key that nothing reads.
    g_autofree char *value =
        g_strconcat(values[g_rand_int(random) % G_N_ELEMENTS(values)], ",\"\":", NULL);
    g_string_insert(text, colon + 1 - text->str, value);
    size = MIN(text->len, room);
    memcpy(data, text->str, size);
    return size;
}
