#include "plan/suite_file.h"

#include "plan/traces.h"
#include "support/error.h"
#include "support/paths.h"
#include "support/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

struct parser {
    struct suite *suite;
    bool in_section;
    struct suite_workload *workload; // NULL in [suite].
    GHashTable *suite_keys, *workload_keys;
};

static bool begin_section(struct parser *parser, const char *line, GError **error) {
    g_autofree char *title = g_strstrip(g_strndup(line + 1, strcspn(line + 1, "]")));
    size_t length = strcspn(title, " \t");
    g_autofree char *kind = g_ascii_strdown(title, (gssize)length);
    const char *name = g_strchug(title + length);
    parser->in_section = true;
    parser->workload = NULL;
    g_hash_table_remove_all(parser->workload_keys);
    if (g_str_equal(kind, "suite") && !*name)
        return true;
    if (!g_str_equal(kind, "workload") || !*name)
        return error_set(error, "unknown section %s: write [suite] or [workload NAME]", line);
    parser->workload = suite_add_workload(parser->suite, name, error);
    return parser->workload;
}

// A comment begins at a ; or # after a space, outside quotes. In a command, quotes and backslashes
// have the shell's meaning. Elsewhere, quotes may only enclose the whole value.
static void cut_comment(char *value, bool is_command) {
    const char *first = value + strspn(value, " \t");
    char quote = '\0';
    for (char *at = value; *at; at++) {
        if (is_command && *at == '\\' && quote != '\'' && at[1]) {
            at++;
        } else if (quote) {
            quote = *at == quote ? '\0' : quote;
        } else if (strchr("'\"", *at) && (is_command || at == first)) {
            quote = *at;
        } else if (g_ascii_isspace(at[0]) && (at[1] == ';' || at[1] == '#')) {
            *at = '\0';
            return;
        }
    }
}

static bool set_key(struct parser *parser, const char *name, char *value, GError **error) {
    g_autofree char *key = g_ascii_strdown(name, -1);
    GHashTable *seen = parser->workload ? parser->workload_keys : parser->suite_keys;
    if (!parser->in_section)
        return error_set(error, "'%s' comes before [suite] or [workload NAME]", name);
    if (!g_hash_table_add(seen, g_strdup(key)) && !suite_key_repeats(key))
        return error_set(error, "'%s' is set twice", key);
    static const char *const commands[] = {"java", "native", "trace", "record", "options", NULL};
    bool is_command = g_strv_contains(commands, key);
    cut_comment(value, is_command);
    if (!*g_strstrip(value))
        return error_set(error, "'%s' has no value", key);
    if (!is_command && g_regex_match_simple("^(\"[^\"]+\"|'[^']+')$", value, G_REGEX_RAW, 0)) {
        value[strlen(value) - 1] = '\0';
        value++;
    }
    return parser->workload
               ? suite_set_in_workload(parser->suite, parser->workload, key, value, error)
               : suite_set(parser->suite, key, value, error);
}

static bool parse_line(struct parser *parser, char *line, GError **error) {
    if (!*line || *line == ';' || *line == '#')
        return true;
    if (*line == '[' && strchr(line, ']'))
        return begin_section(parser, line, error);
    char *separator = strpbrk(line, "=:");
    if (*line == '[' || !separator)
        return error_set(error, "this line is neither KEY = VALUE, [SECTION] nor a ; comment");
    *separator = '\0';
    return set_key(parser, g_strchomp(line), separator + 1, error);
}

static bool parse_lines(struct suite *suite, const char *path, const char *text, GError **error) {
    g_autoptr(GHashTable) suite_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) own_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct parser parser = {suite, .suite_keys = suite_keys, .workload_keys = own_keys};
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        g_autofree char *line = g_strstrip(g_strndup(text, length));
        if (!parse_line(&parser, line, error)) {
            g_prefix_error(error, "%s:%d: ", path, number);
            return false;
        }
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return true;
}

static bool parse_text(struct suite *suite, const char *path, const char *text, size_t length,
                       GError **error) {
    if (length > LARGEST_FILE)
        return error_set(error, "%s is larger than a suite file's limit of 1 MB", path);
    if (!g_utf8_validate_len(text, length, NULL))
        return error_set(error, "%s is not UTF-8 text, as a suite file must be", path);
    // Editors add byte order marks, and text from a web page has no-break spaces.
    g_autoptr(GString) copy = g_string_new_len(text, (gssize)length);
    g_string_replace(copy, "\uFEFF", "", 1);
    for (char *at = strstr(copy->str, "\u00A0"); at; at = strstr(at, "\u00A0"))
        at[0] = at[1] = ' ';
    if (!parse_lines(suite, path, copy->str, error))
        return false;
    for (guint i = 0; i < suite->workloads->len; i++) {
        const struct suite_workload *workload = suite->workloads->pdata[i];
        if (!workload->arguments)
            return error_set(error,
                             "%s: [workload %s] needs a line java = ..., native = ..., trace = ... "
                             "or record = ...",
                             path, workload->name);
    }
    return suite->workloads->len > 0 || error_set(error, "%s has no [workload NAME]", path);
}

static char *suite_name(const char *path) {
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

struct suite *suite_file_parse(const char *path, const char *text, size_t length, GError **error) {
    g_autofree char *name = suite_name(path);
    g_autofree char *folder = g_path_get_dirname(path);
    struct suite *suite = suite_new(name, folder);
    if (!parse_text(suite, path, text, length, error))
        g_clear_pointer(&suite, suite_free);
    return suite;
}

static char *list_bundled(void) {
    g_autofree char *folder = paths_share("suites");
    g_auto(GStrv) files = words_in_folder(folder);
    g_autoptr(GPtrArray) names = words_new();
    for (char **file = files; *file; file++)
        g_ptr_array_add(names, suite_name(*file));
    return g_strjoinv(", ", (char **)names->pdata);
}

static struct suite *suite_for_trace(const char *path) {
    g_autofree char *name = suite_name(path);
    struct suite *suite = suite_new(name, ".");
    struct suite_workload *workload = suite_add_workload(suite, name, NULL);
    workload->native = true;
    workload->arguments = traces_replay_command(path, (char *[]){NULL});
    return suite;
}

struct suite *suite_file_read(const char *name, GError **error) {
    g_autofree char *file_name = g_strconcat("suites/", name, ".ini", NULL);
    g_autofree char *bundled = paths_share(file_name);
    bool is_file = g_file_test(name, G_FILE_TEST_EXISTS) && !g_file_test(name, G_FILE_TEST_IS_DIR);
    const char *path = is_file ? name : bundled;
    if (traces_is_trace(name))
        return suite_for_trace(name);
    FILE *file = fopen(path, "re");
    if (!file) {
        const char *cause = g_strerror(errno);
        g_autofree char *names = list_bundled();
        error_set(error, "cannot read the suite '%s': %s; the bundled suites are %s", name, cause,
                  names);
        return NULL;
    }
    g_autofree char *text = g_malloc(LARGEST_FILE + 1);
    size_t length = fread(text, 1, LARGEST_FILE + 1, file);
    fclose(file);
    return suite_file_parse(path, text, length, error);
}
