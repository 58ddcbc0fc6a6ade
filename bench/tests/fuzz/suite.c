// Any text is either a suite or refused with a message.
#include "plan/suite_file.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size);

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    g_autoptr(GError) error = NULL;
    struct suite *suite = suite_file_parse("s.ini", data, size, &error);
    g_assert_true(!suite != !error);
    suite_free(suite);
    return 0;
}
