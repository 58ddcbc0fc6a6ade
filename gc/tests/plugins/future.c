// A plug-in from a release whose interface differs.
#include <gclab/collector.h>

__attribute__((constructor)) static void register_future(void) {
    static const struct gc_collector future = {.name = "future"};
    gc_register_collector(GC_INTERFACE_VERSION + 1, &future);
}
