// libarchive knows the formats. The gzip around a whole file is left to zlib, because libarchive
// neither checks its sum nor gives the last block of one that is cut off.
#include "log/unpack.h"

#include "log/log.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK = 1 << 17, DEEPEST = 4 };

struct unpacked {
    struct archive *archive;
    bool is_damaged;
};

// What an archive is read from: a file, or the current member of another archive.
struct source {
    gzFile file;
    struct unpacked *outer;
    char block[BLOCK];
};

struct walk {
    unpack_visitor *visit;
    void *context;
    GError **error;
    bool is_over;
};

size_t unpack_read(struct unpacked *file, char *buffer, size_t size) {
    la_ssize_t count = file->is_damaged ? 0 : archive_read_data(file->archive, buffer, size);
    file->is_damaged |= count < 0;
    return (size_t)MAX(count, 0);
}

// A failure here looks like the end; the owner of the source reports it.
static la_ssize_t read_source(struct archive *archive, void *data, const void **block) {
    (void)archive;
    struct source *source = data;
    *block = source->block;
    if (source->outer)
        return (la_ssize_t)unpack_read(source->outer, source->block, BLOCK);
    int count = gzread(source->file, source->block, BLOCK);
    return MAX(count, 0);
}

// The other formats either start helper programs or may take a text for one of theirs.
static struct archive *new_archive(void) {
    int (*const supports[])(struct archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,   archive_read_support_filter_zstd,
        archive_read_support_filter_lz4,  archive_read_support_format_tar,
        archive_read_support_format_zip,  archive_read_support_format_7zip,
        archive_read_support_format_raw,  archive_read_support_format_empty};
    struct archive *archive = archive_read_new();
    for (size_t i = 0; i < G_N_ELEMENTS(supports); i++)
        supports[i](archive);
    return archive;
}

static void fail(struct walk *walk, const char *name, const char *cause) {
    g_clear_error(walk->error);
    g_set_error(walk->error, LOG_ERROR, LOG_ERROR_READ, "cannot read %s: %s", name, cause);
    walk->is_over = true;
}

// `opening` is what opening the archive returned. A file that is no archive has one "raw" member.
static void walk_members(struct walk *walk, struct archive *archive, int opening, const char *name,
                         int depth) {
    struct unpacked member = {archive, .is_damaged = opening != ARCHIVE_OK};
    while (!walk->is_over && !member.is_damaged) {
        struct archive_entry *entry;
        int status = archive_read_next_header(archive, &entry);
        member.is_damaged = status < ARCHIVE_WARN;
        if (status == ARCHIVE_EOF || member.is_damaged)
            break;
        if (archive_format(archive) == ARCHIVE_FORMAT_RAW) {
            walk->is_over = !walk->visit(name, &member, walk->context);
        } else if (depth == DEEPEST) {
            fail(walk, name, "it lies inside too many other archives");
        } else if (archive_entry_filetype(entry) == AE_IFREG) {
            g_autofree char *inner_name =
                g_strconcat(name, "/", archive_entry_pathname(entry), NULL);
            g_autofree struct source *source = g_new(struct source, 1);
            source->outer = &member;
            struct archive *inner = new_archive();
            walk_members(walk, inner, archive_read_open(inner, source, NULL, read_source, NULL),
                         inner_name, depth + 1);
        }
    }
    if (member.is_damaged)
        fail(walk, name, archive_error_string(archive) ?: "it is damaged or cut off");
    archive_read_free(archive);
}

bool unpack(const char *path, unpack_visitor *visit, void *context, bool *is_cut, GError **error) {
    g_autoptr(GError) failure = NULL;
    struct walk walk = {visit, context, .error = &failure};
    bool is_input = g_str_equal(path, "-");
    g_autofree struct source *source = g_new0(struct source, 1);
    source->file = is_input ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!source->file) {
        walk.error = error;
        fail(&walk, path, g_strerror(errno));
        return false;
    }
    struct archive *archive = new_archive();
    // Some formats have their index at the end, and so need the file itself.
    bool can_seek =
        !is_input && g_file_test(path, G_FILE_TEST_IS_REGULAR) && gzdirect(source->file);
    walk_members(&walk, archive,
                 can_seek ? archive_read_open_filename(archive, path, BLOCK)
                          : archive_read_open(archive, source, NULL, read_source, NULL),
                 path, 0);
    int status;
    const char *message = gzerror(source->file, &status);
    if (is_cut && status == Z_BUF_ERROR)
        *is_cut = true;
    else if (status != Z_OK)
        fail(&walk, path, strrchr(message, ':') ? strrchr(message, ':') + 2 : message);
    gzclose(source->file);
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
