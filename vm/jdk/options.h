// The options of `gclab java`.
#ifndef VM_JDK_OPTIONS_H
#define VM_JDK_OPTIONS_H

#include <gclab/gc.h>
#include <jni.h>

struct jdk_texts {
    const char **items;
    size_t count;
};

extern struct jdk_options {
    const char *java_home, *boot_append, *heap_dump_path;
    size_t stack_size, max_direct_memory, max_trace_depth, processor_count;
    bool dump_on_out_of_memory, exit_on_out_of_memory, remarks_to_stderr, helpful_null_messages;
    bool use_perf_data, disable_attach, reduce_signals;
    void (*exit_hook)(jint status);
    // The VM's options as the user gave them; those that are left to the collector; and the system
    // properties, each name followed by its value.
    struct jdk_texts given, for_collector, properties;
    // What --patch-module gave: MODULE=PATH.
    struct jdk_texts patches;
} jdk_options;

bool jdk_parse_options(const JavaVMInitArgs *arguments, struct gc_error *error);

// The last value given to a system property, or null.
const char *jdk_property(const char *name);

#endif
