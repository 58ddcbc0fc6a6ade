// The options of `gclab java`.
#ifndef VM_JDK_BASE_OPTIONS_H
#define VM_JDK_BASE_OPTIONS_H

#include <gclab/gc.h>
#include <jni.h>

struct jdk_texts {
    const char **items;
    size_t count;
};

extern struct jdk_options {
    const char *java_home, *java_version, *boot_append, *heap_dump_path;
    size_t stack_size, max_direct_memory, max_trace_depth;
    bool dump_on_out_of_memory, exit_on_out_of_memory, remarks_to_stderr, helpful_null_messages;
    bool crash_on_out_of_memory, use_perf_data, disable_attach, reduce_signals, skips_finalizers;
    // Of a program that embeds the VM.
    void (*exit_hook)(jint status), (*abort_hook)(void);
    jint (*print_hook)(FILE *file, const char *format, va_list arguments);
    // The VM's options as the user gave them; those that are left to the collector; and the system
    // properties, each name followed by its value.
    struct jdk_texts given, for_collector, properties;
    // What --patch-module gave: MODULE=PATH.
    struct jdk_texts patches;
} jdk_options;

bool jdk_parse_options(const JavaVMInitArgs *arguments, struct gc_error *error);

// Takes -ea and its kin; false for any other option.
bool jdk_assertion_option(const char *option);

// Cuts the next word off a command line, in place; null at its end. Quotes keep spaces in a word.
char *jdk_next_word(char **line);

// The last value given to a system property, or null.
const char *jdk_property(const char *name);

#endif
