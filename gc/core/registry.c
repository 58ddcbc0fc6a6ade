// The collectors and listeners that have registered themselves, and the loading of plug-ins.
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core.h"

enum { MAX_COLLECTORS = 64, MAX_LISTENERS = 32 };

static const struct gc_collector *collectors[MAX_COLLECTORS];
static size_t collector_count;
static const struct gc_listener *listeners[MAX_LISTENERS];
static size_t listener_count;
const struct gc_listener *core_listeners[MAX_LISTENERS + 1];

// A file's constructor runs only the first time that it is opened.
static struct plugin {
    void *library;
    const struct gc_collector *collector;
    unsigned version;
} plugins[MAX_COLLECTORS], *loading;
static size_t plugin_count;

void gc_register_collector(unsigned interface_version, const struct gc_collector *collector) {
    if (loading) {
        *loading = (struct plugin){.collector = collector, .version = interface_version};
        return;
    }
    if (interface_version != GC_INTERFACE_VERSION || collector_count == MAX_COLLECTORS)
        gc_fatal("cannot register a collector of interface version %u", interface_version);
    size_t at = collector_count++;
    for (; at > 0 && strcmp(collectors[at - 1]->name, collector->name) > 0; at--)
        collectors[at] = collectors[at - 1];
    collectors[at] = collector;
}

const struct gc_collector *gc_collector_at(size_t index) {
    return index < collector_count ? collectors[index] : NULL;
}

static const struct plugin *open_plugin(const char *file) {
    // Without a slash, dlopen would search the system's folders.
    char path[PATH_MAX + 2];
    snprintf(path, sizeof path, "%s%s", strchr(file, '/') ? "" : "./", file);
    // A plug-in need not link to this library, which the embedder may have opened privately.
    dlopen("libgclab.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    struct plugin opened = {0};
    loading = &opened;
    // Lazily, so that a plug-in of another version gets as far as saying which.
    opened.library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    loading = NULL;
    if (!opened.library)
        return NULL;
    for (size_t i = 0; i < plugin_count; i++)
        if (plugins[i].library == opened.library)
            return &plugins[i];
    if (plugin_count == MAX_COLLECTORS)
        gc_fatal("more than %d plug-ins", MAX_COLLECTORS);
    plugins[plugin_count] = opened;
    return &plugins[plugin_count++];
}

static bool is_usable(const struct plugin *plugin, const char *file, struct gc_error *error) {
    if (!plugin)
        return gc_fail(error, "cannot load collector '%s': %s", file, dlerror());
    const struct gc_collector *collector = plugin->collector;
    if (!collector)
        return gc_fail(error, "'%s' is not a collector: it lacks GC_REGISTER_COLLECTOR", file);
    if (plugin->version != GC_INTERFACE_VERSION)
        return gc_fail(error,
                       "'%s' was built for interface version %u, but this gclab has version %d; "
                       "build it again",
                       file, plugin->version, GC_INTERFACE_VERSION);
    if (!collector->name || !collector->summary || !collector->start || !collector->allocate)
        return gc_fail(error, "collector '%s' needs a name, a summary, start and allocate", file);
    return true;
}

const struct gc_collector *gc_find_collector(const char *name, struct gc_error *error) {
    const char *extension = strrchr(name, '.');
    if (strchr(name, '/') || (extension && !strcmp(extension, ".so"))) {
        const struct plugin *plugin = open_plugin(name);
        return is_usable(plugin, name, error) ? plugin->collector : NULL;
    }
    char known[sizeof error->message] = "";
    for (size_t i = 0; i < collector_count; i++) {
        if (!strcmp(collectors[i]->name, name))
            return collectors[i];
        size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s, ", collectors[i]->name);
    }
    gc_fail(error, "unknown collector '%s'; choose from %sor name a plug-in's FILE.so", name,
            known);
    return NULL;
}

void gc_register_listener(const struct gc_listener *listener) {
    if (listener_count == MAX_LISTENERS)
        gc_fatal("more than %d listeners", MAX_LISTENERS);
    listeners[listener_count++] = listener;
}

const struct gc_listener *core_listener_at(size_t index) {
    return index < listener_count ? listeners[index] : NULL;
}
