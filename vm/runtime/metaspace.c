// The loaded classes: their count, their limit and their unloading.
//
// A class that is not permanent lives as long as its mirror. Its instances own the mirror, the
// mirror refers to the loader, and the loader keeps the mirrors of all classes that it has an entry
// for. So the collector decides, and this file only frees what lies behind cleared weak roots.
#include <stdio.h>
#include <sys/param.h>

#include "runtime/above.h"
#include "runtime/metadata.h"
#include "runtime/names.h"

// A program that makes classes but little other garbage would never collect. So the VM asks for a
// collection when the unloadable classes reach this weight, and whenever that has doubled. A
// class's weight is an estimate of its bytes, from the size of its file.
enum { FIRST_THRESHOLD = 8 << 20 };
// Until a concurrent collector has found dead classes, it is asked again each time that the weight
// has grown by this part.
enum { REMINDER_PART = 4 };

struct vm_class_options vm_class_options = {.max_metaspace = SIZE_MAX};

static struct vm_class *permanent, *unloadable;
static _Atomic uint64_t loaded_count, unloaded_count;
static atomic_size_t used, peak, unloadable_weight, threshold = FIRST_THRESHOLD;
static size_t least_threshold = FIRST_THRESHOLD;
static atomic_bool awaits_collector;
static pthread_mutex_t types_lock = PTHREAD_MUTEX_INITIALIZER;

static size_t weight_of(const struct vm_class *class) {
    return 2 * sizeof *class + class->file_size;
}

// The compiler's thread may still find the type in a profile and look it up, hence the lock.
static void release_type(gc_type type) {
    if (type == GC_NO_TYPE)
        return;
    pthread_mutex_lock(&types_lock);
    vm_classes_by_type[type] = NULL;
    pthread_mutex_unlock(&types_lock);
    gc_type_release(type);
}

const struct vm_class *vm_linked_class_of_type(gc_type type) {
    pthread_mutex_lock(&types_lock);
    const struct vm_class *class = vm_classes_by_type[type];
    const bool is_linked = class && class->state != VM_CLASS_LOADED && class->mirror;
    pthread_mutex_unlock(&types_lock);
    return is_linked ? class : NULL;
}

void vm_class_free(struct vm_class *class) {
    for (struct vm_retained *retained = class->retained; retained; retained = retained->next)
        gc_root_free(retained->root);
    if (class->mirror)
        gc_root_free(class->mirror);
    release_type(class->type);
    release_type(class->mirror_type);
    used -= class->charged_bytes;
    classfile_free(&class->file);
    free(class);
}

void vm_class_enlist(struct vm_class *class) {
    VM_CLASSES_LOCKED;
    struct vm_class **list = class->is_permanent ? &permanent : &unloadable;
    class->next = *list;
    *list = class;
    loaded_count += class->file_size != 0;
    if (!class->is_permanent)
        unloadable_weight += weight_of(class);
}

static void reset_threshold(void) {
    threshold = MAX(least_threshold, 2 * unloadable_weight);
    awaits_collector = false;
}

// Moves the classes whose mirrors have died to the list `dying`. Returns whether there were any.
static bool find_dead_classes(struct vm_class **dying) {
    const struct vm_class *before = *dying;
    for (struct vm_class **link = &unloadable; *link; vm_poll_while_unloading()) {
        struct vm_class *class = *link;
        if (!gc_weak_root_is_cleared(class->mirror)) {
            link = &class->next;
            continue;
        }
        *link = class->next;
        class->is_dying = true;
        class->next = *dying;
        *dying = class;
        unloadable_weight -= weight_of(class);
    }
    return *dying != before;
}

// More may die at any safepoint of the search, so it goes on until it finds nothing. Then no class
// or loader that is left refers to one that goes.
static struct vm_class *take_dead_classes(void) {
    VM_CLASSES_LOCKED;
    struct vm_class *dying = NULL;
    while (vm_find_dead_loaders() || find_dead_classes(&dying))
        continue;
    if (dying)
        vm_forget_dying_classes();
    vm_free_dead_loaders();
    if (dying && awaits_collector)
        reset_threshold();
    return dying;
}

// vm_hold_compiler admits one thread at a time, so it also keeps two threads from unloading.
static void unload(void) {
    struct vm_thread *thread = vm_thread_current();
    vm_hold_compiler(thread);
    for (struct vm_class *class = take_dead_classes(), *next; class; class = next) {
        if (vm_class_options.logs_unloading && class->file_size) {
            VM_TEXT name = vm_class_name(class);
            dprintf(1, "[info][class,unload] unloading class %s\n", name);
        }
        unloaded_count += class->file_size != 0;
        next = class->next;
        vm_class_free(class);
        gc_poll(thread->mutator);
    }
    vm_release_compiler();
}

void vm_unload_classes(void) {
    uint64_t start_ns = gc_now();
    unload();
    gc_mutator_worked(start_ns, "Class Unloading");
}

void vm_unload_classes_in_background(void) {
    struct gc_timer timer = gc_background_begin("Concurrent class unloading");
    unload();
    gc_background_end(&timer);
}

static void relieve_weight(struct vm_thread *thread) {
    // These are set before the request. Another thread may unload the classes and reset them before
    // this one runs again.
    threshold = MAX(threshold, unloadable_weight + unloadable_weight / REMINDER_PART);
    awaits_collector = true;
    if (gc_collect_soon(thread->mutator, "Metadata GC Threshold")) {
        vm_unload_classes();
        reset_threshold();
    }
}

static bool try_charge(struct vm_class *class) {
    VM_CLASSES_LOCKED;
    size_t bytes = sizeof *class + class->file.text_bytes + class->file.arena.bytes;
    if (used + (bytes - class->charged_bytes) > vm_class_options.max_metaspace)
        return false;
    used += bytes - class->charged_bytes;
    class->charged_bytes = bytes;
    peak = MAX(peak, used);
    return true;
}

bool vm_charge_metaspace(struct vm_thread *thread, struct vm_class *class) {
    // The VM cannot do without the JDK's own classes, and there are only so many. HotSpot has them
    // in its shared archive, so limits that were chosen there leave no room for them.
    bool is_exempt = !class->loader && !class->is_hidden;
    if (is_exempt)
        return true;
    if (unloadable_weight > threshold)
        relieve_weight(thread);
    if (try_charge(class))
        return true;
    vm_unload_classes();
    if (!try_charge(class)) {
        // At the limit there is no time to wait for a concurrent collector.
        gc_collect(thread->mutator, "Metadata GC Threshold");
        vm_unload_classes();
        reset_threshold();
    }
    if (!try_charge(class)) {
        gc_collect_last_resort(thread->mutator, "Metadata GC Clear Soft References");
        vm_unload_classes();
    }
    if (try_charge(class))
        return true;
    vm_throw_out_of_memory(thread, "Metaspace");
    return false;
}

void vm_for_each_class(void (*visit)(struct vm_class *class, void *context), void *context) {
    VM_CLASSES_LOCKED;
    for (struct vm_class *class = permanent; class; class = class->next)
        visit(class, context);
    for (struct vm_class *class = unloadable; class; class = class->next)
        if (!gc_weak_root_is_cleared(class->mirror))
            visit(class, context);
}

void vm_read_class_statistics(struct vm_class_statistics *statistics) {
    size_t now = used;
    *statistics = (struct vm_class_statistics){.loaded = loaded_count,
                                               .unloaded = unloaded_count,
                                               .metaspace_used = now,
                                               .metaspace_committed = now,
                                               .metaspace_peak = MAX(now, peak),
                                               .metaspace_max = vm_class_options.max_metaspace};
}

static bool take_word(const char *option) {
    struct vm_class_options *options = &vm_class_options;
    if (strcmp(option, "-Xverify:all") == 0 || strcmp(option, "-Xverify") == 0)
        options->verification = VM_VERIFY_ALL;
    else if (strcmp(option, "-Xverify:remote") == 0)
        options->verification = VM_VERIFY_REMOTE;
    else if (strcmp(option, "-Xverify:none") == 0)
        options->verification = VM_VERIFY_NONE;
    else if (strcmp(option, "-verbose:class") == 0 || strcmp(option, "-verbose") == 0)
        options->logs_loading = options->logs_unloading = true;
    else if (strcmp(option, "--enable-preview") == 0)
        classfile_allows_preview = true;
    else
        return false;
    return true;
}

enum gc_option_result vm_take_class_option(const char *option, struct gc_error *error) {
    static const struct gc_option table[] = {
        {"MetaspaceSize", .size = &least_threshold},
        {"MaxMetaspaceSize", .size = &vm_class_options.max_metaspace},
        {0},
    };
    if (take_word(option))
        return GC_OPTION_TAKEN;
    enum gc_option_result result = gc_take_option(table, option, error);
    threshold = least_threshold;
    return result;
}
