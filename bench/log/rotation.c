#include "log/rotation.h"

#include "log/log.h"
#include "log/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct file {
    GPtrArray *runs;
    long number;     // In the rotation. The file without one is being written, and comes last.
    bool is_current; // JDK 8 marks the file that it is writing, anywhere in its ring.
};

enum { RING = 10000 }; // Above every file's number.

// Returns the name of the log that the file belongs to.
static char *split_path(const char *path, struct file *file) {
    g_autoptr(GRegex) pattern = g_regex_new(
        "^(.+?|)(?:\\.(\\d{1,4}))?(\\.current)?(?:\\.(?:tar|tgz|gz|bz2|xz|zst|lz4|zip|7z))*$",
        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, path, 0, &match);
    g_autofree char *digits = g_match_info_fetch(match, 2);
    g_autofree char *current = g_match_info_fetch(match, 3);
    file->number = digits && *digits ? strtol(digits, NULL, 10) : G_MAXLONG;
    file->is_current = current && *current;
    return g_match_info_fetch(match, 1);
}

static int compare_numbers(const void *left, const void *right) {
    long a = ((const struct file *)left)->number, b = ((const struct file *)right)->number;
    return (a > b) - (a < b);
}

// The files numbered above the current one are left from the ring's turn before.
static void order_files(GArray *files) {
    long current = G_MAXLONG;
    ARRAY_EACH(const struct file, file, files)
        current = file->is_current ? MIN(current, file->number) : current;
    ARRAY_EACH(struct file, file, files)
        file->number -= file->number > current && file->number < RING ? RING : 0;
    g_array_sort(files, compare_numbers);
}

// Without dates, this is the uptime. It is the piece's end, because its first event may have begun
// in an earlier piece.
static double moment_of(const struct timeline *piece) {
    return piece->end + (isnan(piece->date_origin) ? 0 : piece->date_origin);
}

static int compare_moments(const void *left, const void *right) {
    double a = moment_of(*(struct timeline *const *)left),
           b = moment_of(*(struct timeline *const *)right);
    return (a > b) - (a < b);
}

// How much later the piece's time zero is than the run's.
static double shift_of(const struct timeline *run, const struct timeline *piece) {
    if (!run->timed)
        return run->end;
    return run->has_uptime ? 0 : piece->date_origin - run->date_origin;
}

static bool continues(const struct timeline *run, const struct timeline *piece) {
    if (piece->has_banner || piece->timed != run->timed || piece->has_uptime != run->has_uptime)
        return false;
    // Without uptimes, nothing else would show that JDK 8 has started again.
    if (piece->has_header && !piece->has_uptime)
        return false;
    if (piece->first_id == 0 && run->last_id > 0)
        return false;
    // Dates drift from uptimes, but a restart moves time zero past the end of the run.
    if (run->has_uptime && piece->date_origin - run->date_origin >= fmax(run->end, 1))
        return false;
    // A concurrent phase that ends in the piece may have begun long before it.
    double first =
        piece->pauses->len ? g_array_index(piece->pauses, struct span, 0).start : piece->end;
    return first + shift_of(run, piece) >= run->end - fmin(1, run->end / 2);
}

// HotSpot reuses its file numbers in a ring, and logrotate counts backwards, so the names do not
// give the order. Dates do. So do uptimes, if the collections' numbers then run on without a gap.
static void order_pieces(GPtrArray *pieces) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, pieces, NULL, NULL);
    g_ptr_array_sort(sorted, compare_moments);
    bool dated = true, unbroken = true;
    long last_id = -1, numbered = 0;
    for (guint i = 0; i < sorted->len; i++) {
        const struct timeline *piece = sorted->pdata[i];
        dated &= !isnan(piece->date_origin);
        // A piece that holds only tables has no numbers, and leaves no gap.
        bool follows = piece->first_id < 0 || last_id < 0 ||
                       (piece->first_id <= last_id + 1 && piece->last_id >= last_id);
        unbroken &= i == 0 || (piece->timed && follows && continues(sorted->pdata[i - 1], piece));
        last_id = MAX(last_id, piece->last_id);
        numbered += piece->first_id >= 0;
    }
    if (dated || (unbroken && numbered > 1))
        g_ptr_array_sort(pieces, compare_moments);
}

// A file can end between a pause and the one that it lies in, which then ends in the next file.
static void drop_nested_pause(struct timeline *run, struct timeline *piece) {
    if (!run->timed || run->pauses->len == 0 || piece->pauses->len == 0)
        return;
    const struct span *inner = &g_array_index(run->pauses, struct span, run->pauses->len - 1);
    struct span *outer = &g_array_index(piece->pauses, struct span, 0);
    bool is_full = g_str_equal(inner->name, "Full") && g_str_equal(outer->name, "Young");
    bool is_scavenge = g_strcmp0(inner->cause, "CMS Final Remark") == 0 &&
                       g_str_equal(inner->name, "Young") && g_str_equal(outer->name, "Remark");
    bool overlaps = outer->duration >= inner->duration &&
                    outer->start + shift_of(run, piece) < inner->start + inner->duration / 2;
    if (!is_scavenge && !(is_full && overlaps))
        return;
    outer->name = is_full ? inner->name : outer->name;
    g_array_set_size(run->pauses, run->pauses->len - 1);
}

// The collections' numbers show a gap between two files. Failing those, the files' own numbers do,
// except where their ring turns.
static void note_gap(struct timeline *run, struct timeline *piece) {
    bool has_ids = piece->first_id >= 0 && run->last_id >= 0;
    long collections = has_ids ? piece->first_id - run->last_id - 1 : 0;
    // A piece may begin with a line of a long cycle, and skip from there what the run already has.
    if (collections < -1)
        piece->losses.collections = MAX(0, piece->losses.collections + collections + 1);
    long low = MIN(run->file_number, piece->file_number);
    long high = MAX(run->file_number, piece->file_number);
    bool may_turn = piece->file_number == 0 || low < 0;
    long files = has_ids || may_turn ? 0 : high - low - 1;
    if (collections <= 0 && files <= 0)
        return;
    run->losses.collections += collections;
    run->losses.files += MAX(files, 1);
    if (run->timed)
        run->losses.seconds += fmax(0, piece->begin + shift_of(run, piece) - run->end);
}

static void join_pieces(GPtrArray *pieces) {
    order_pieces(pieces);
    for (guint i = 1; i < pieces->len;) {
        struct timeline *run = pieces->pdata[i - 1], *piece = pieces->pdata[i];
        if (continues(run, piece)) {
            drop_nested_pause(run, piece);
            note_gap(run, piece);
            timeline_append(run, piece, shift_of(run, piece));
            g_ptr_array_remove_index(pieces, i);
        } else {
            i++;
        }
    }
    for (guint i = 0; i < pieces->len; i++)
        timeline_finish(pieces->pdata[i]);
}

// A log that holds a VM's first collection covers its time from zero.
static void extend_to_start(struct timeline *run) {
    bool from_start =
        run->has_banner || run->first_id == 0 || (run->first_id < 0 && run->begin < 30);
    run->losses.lacks_start |= run->first_id > 0 && !run->has_banner;
    run->losses.collections += run->has_banner ? MAX(run->first_id, 0) : 0;
    // A lone timenanos decorator looks like an uptime of days.
    if (run->has_uptime && from_start && run->clock_origin != 0)
        run->begin = fmin(run->begin, 0);
}

static GPtrArray *join_files(const char *name, GArray *files, GError **error) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free);
    order_files(files);
    ARRAY_EACH(struct file, file, files)
        if (file->runs)
            g_ptr_array_extend_and_steal(runs, g_steal_pointer(&file->runs));
    const struct span *repeat = order_find_repeat(runs);
    if (repeat) {
        g_set_error(error, LOG_ERROR, LOG_ERROR_ORDER,
                    "%s has the same pauses twice, such as one of %.3f ms: its files overlap, or "
                    "a part of it is repeated. Leave out the duplicate",
                    name, 1e3 * repeat->duration);
        return NULL;
    }
    if (files->len > 1)
        join_pieces(runs);
    for (guint i = 0; i < runs->len; i++)
        extend_to_start(runs->pdata[i]);
    return g_steal_pointer(&runs);
}

static void free_set(void *data) {
    struct log_set *set = data;
    g_free(set->name);
    g_clear_pointer(&set->runs, g_ptr_array_unref);
    g_free(set);
}

static void clear_file(void *file) {
    g_clear_pointer(&((struct file *)file)->runs, g_ptr_array_unref);
}

// The logs so far, and for each one's name its files.
struct logs {
    GPtrArray *sets;
    GHashTable *files_of;
};

// `runs` is null for a file without GC lines.
static void add_file(struct logs *logs, const char *path, GPtrArray *runs) {
    struct file file = {.runs = runs};
    g_autofree char *name = split_path(path, &file);
    for (guint i = 0; runs && i < runs->len && file.number < RING; i++)
        ((struct timeline *)runs->pdata[i])->file_number = file.number;
    if (!g_hash_table_contains(logs->files_of, name)) {
        struct log_set set = {.name = g_strdup(name)};
        GArray *files = g_array_new(FALSE, FALSE, sizeof file);
        g_array_set_clear_func(files, clear_file);
        g_hash_table_insert(logs->files_of, g_strdup(name), files);
        g_ptr_array_add(logs->sets, g_memdup2(&set, sizeof set));
    }
    g_array_append_val(g_hash_table_lookup(logs->files_of, name), file);
}

// An archive with one log in it stands for that log, so that it finds its place in a rotation.
static bool add_path(struct logs *logs, const char *path, GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) members = log_read_file(path, &failure);
    if (members) {
        ARRAY_EACH(struct log_member, member, members)
            add_file(logs, members->len > 1 ? member->name : path, g_steal_pointer(&member->runs));
    } else if (failure->code == LOG_ERROR_EMPTY) {
        add_file(logs, path, NULL);
    } else {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return true;
}

GPtrArray *rotation_read(char *const *paths, GError **error) {
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(free_set);
    g_autoptr(GHashTable) files_of =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    // A path may come twice, as in `gclab log gc.log gc.log*`.
    for (; *paths; paths++)
        if (g_hash_table_add(seen, *paths) &&
            !add_path(&(struct logs){sets, files_of}, *paths, error))
            return NULL;
    for (guint i = 0; i < sets->len; i++) {
        struct log_set *set = sets->pdata[i];
        set->runs = join_files(set->name, g_hash_table_lookup(files_of, set->name), error);
        if (!set->runs)
            return NULL;
        // A file that has just been opened may be empty, but not all of a log's files.
        if (set->runs->len == 0) {
            log_set_empty_error(set->name, error);
            return NULL;
        }
    }
    return g_steal_pointer(&sets);
}
