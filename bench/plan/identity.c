#include "plan/identity.h"

#include "plan/hotspot.h"
#include "plan/java_arguments.h"
#include "plan/traces.h"
#include "support/paths.h"
#include "support/words.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST_PACKAGE = 32, DIGEST_LENGTH = 16 };

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_texts(GChecksum *sum, char *const *texts) {
    for (; *texts; texts++)
        add_text(sum, *texts);
    add_text(sum, "\n");
}

static char *finish(GChecksum *sum) {
    return g_strndup(g_checksum_get_string(sum), DIGEST_LENGTH);
}

// A file is read again only when it has been touched.
static void add_file(GChecksum *sum, const char *path) {
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autofree char *key = g_strdup_printf("%s %ju %jd %jd.%ld", path, (uintmax_t)status.st_ino,
                                           (intmax_t)status.st_size,
                                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    char *digest = g_hash_table_lookup(known, key);
    if (!digest) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
        g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
        digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
        g_hash_table_insert(known, g_steal_pointer(&key), digest);
    }
    add_text(sum, digest);
}

// Other files are left out: a class folder is often ".", where results and logs pile up too.
static void add_classes(GChecksum *sum, const char *folder, int depth) {
    g_auto(GStrv) names = words_in_folder(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_str_has_suffix(*name, ".class") || (depth == 0 && g_str_has_suffix(*name, ".jar")))
            add_file(sum, path);
        else if (!strchr(*name, '.') && depth < DEEPEST_PACKAGE &&
                 !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_classes(sum, path, depth + 1);
    }
}

static void add_java_code(GChecksum *sum, const char *directory, char *const *arguments) {
    g_auto(GStrv) code = java_arguments_code(arguments);
    for (char **entry = code; *entry; entry++) {
        g_autofree char *path = g_canonicalize_filename(*entry, directory);
        if (g_str_has_suffix(path, "/*"))
            *strrchr(path, '*') = '\0';
        add_file(sum, path);
        add_classes(sum, path, 0);
    }
}

static void add_installed(GChecksum *sum, const char *name) {
    g_autofree char *path = g_build_filename(paths_prefix(), name, NULL);
    add_file(sum, path);
}

static void add_runtime(GChecksum *sum, const struct store_workload *workload,
                        const struct store_configuration *configuration) {
    if (configuration->engine == STORE_GCLAB) {
        add_installed(sum, "lib/libgclab.so");
        if (g_str_has_suffix(configuration->options[0], ".so"))
            add_file(sum, configuration->options[0] + strlen("-Xgc:"));
    }
    if (workload->native) {
        g_autofree char *program = store_native_program(workload, configuration);
        add_file(sum, program);
        return;
    }
    if (configuration->engine == STORE_GCLAB)
        add_installed(sum, "lib/gclab/vm/libjvm.so");
    g_autofree char *version =
        hotspot_version(*configuration->launcher ? configuration->launcher : hotspot_default_jdk());
    add_text(sum, version);
}

char *identity_of_build(const struct store_experiment *experiment) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        if (!workload->native)
            add_java_code(sum, experiment->provenance.directory, workload->arguments);
        else if (traces_is_replay(workload))
            add_file(sum, workload->arguments[1]);
        for (size_t c = 0; c < experiment->configuration_count; c++)
            if (store_can_run(&experiment->configurations[c], workload))
                add_runtime(sum, workload, &experiment->configurations[c]);
    }
    return finish(sum);
}

static void add_configuration(GChecksum *sum, const struct store_configuration *configuration) {
    add_texts(sum, (char *[]){configuration->launcher, configuration->description, NULL});
    add_texts(sum, configuration->options);
}

static void add_workload(GChecksum *sum, const struct store_workload *workload) {
    add_texts(sum, workload->arguments);
    add_text(sum, workload->expects_oom ? "expects OutOfMemoryError" : "");
}

char *identity_of_settings(const struct store_experiment *experiment) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *numbers =
        g_strdup_printf("%zu %g %d %d", experiment->invocations, experiment->timeout_seconds,
                        experiment->compare_results, experiment->inspect);
    add_text(sum, numbers);
    add_texts(sum, experiment->variables);
    for (size_t w = 0; w < experiment->workload_count; w++) {
        const struct store_workload *workload = &experiment->workloads[w];
        add_text(sum, workload->name);
        add_workload(sum, workload);
        for (size_t h = 0; h < workload->heap_count; h++)
            add_text(sum, workload->heaps[h].label);
    }
    for (size_t c = 0; c < experiment->configuration_count; c++) {
        add_text(sum, experiment->configurations[c].label);
        add_configuration(sum, &experiment->configurations[c]);
    }
    return finish(sum);
}

char *identity_of_pairing(const struct store_experiment *experiment,
                          const struct store_workload *workload,
                          const struct store_configuration *configuration) {
    const char *directory = experiment->provenance.directory;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    // The number of cores decides the number of GC threads and of some programs' own.
    g_autofree char *cores = g_strdup_printf("%" PRId64, experiment->provenance.cores);
    add_text(sum, cores);
    add_configuration(sum, configuration);
    add_runtime(sum, workload, configuration);
    add_texts(sum, experiment->variables);
    add_workload(sum, workload);
    if (!workload->native)
        add_java_code(sum, directory, workload->arguments);
    for (char **argument = workload->arguments; *argument; argument++) {
        g_autofree char *path = g_canonicalize_filename(*argument, directory);
        add_file(sum, path);
    }
    return finish(sum);
}

char *identity_of_recording(char *const *java) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *version = hotspot_version(hotspot_default_jdk());
    add_text(sum, version);
    add_installed(sum, "lib/gclab/vm/libjvm.so");
    add_installed(sum, "libexec/gclab/recorder.so");
    add_texts(sum, java);
    add_java_code(sum, NULL, java);
    for (char *const *argument = java; *argument; argument++)
        add_file(sum, *argument);
    return finish(sum);
}
