#include "support/files.h"

#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <sys/file.h>
#include <unistd.h>

bool files_make_folder(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           error_set(error, "cannot make the folder %s: %s", path, g_strerror(errno));
}

int files_lock_folder(const char *path, GError **error) {
    if (!files_make_folder(path, error))
        return -1;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        error_set(error, "cannot open %s: %s", path, g_strerror(errno));
    } else if (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        // Any other failure is of a network file system that has no locks.
        error_set(error, "another gclab is running in %s", path);
        close(folder);
        return -1;
    }
    return folder;
}

bool files_write(const char *path, const char *data, gssize length, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    return files_make_folder(folder, error) &&
           g_file_set_contents_full(path, data, length, flags, 0666, error);
}

bool files_write_in(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return files_write(path, text, -1, error);
}

bool files_compress(const char *from, const char *to, GError **error) {
    g_autoptr(GMappedFile) plain = g_mapped_file_new(from, false, error);
    if (!plain)
        return false;
    size_t length = g_mapped_file_get_length(plain);
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(gzip));
    GMemoryOutputStream *packed = G_MEMORY_OUTPUT_STREAM(memory);
    return g_output_stream_write_all(stream, length ? g_mapped_file_get_contents(plain) : "",
                                     length, NULL, NULL, error) &&
           g_output_stream_close(stream, NULL, error) &&
           files_write(to, g_memory_output_stream_get_data(packed),
                       (gssize)g_memory_output_stream_get_data_size(packed), error);
}
