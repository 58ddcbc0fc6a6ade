#include "jdk/base/options.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/base/options.h"
#include "compiler/compiler.h"
#include "jdk/base/home.h"
#include "jdk/base/process.h"
#include "runtime/loader.h"
#include "runtime/memory.h"
#include "runtime/metadata.h"
#include "runtime/names.h"

enum { SMALLEST_STACK = 136 << 10, USUAL_STACK = 1 << 20, LARGEST_STACK = 1 << 30 };

struct jdk_options jdk_options = {
    .stack_size = USUAL_STACK,
    .max_trace_depth = 1024,
    .helpful_null_messages = true,
    .use_perf_data = true,
};

static bool hides_counters, ignored;

static const struct gc_option table[] = {
    {"HeapDumpOnOutOfMemoryError", .flag = &jdk_options.dump_on_out_of_memory},
    {"ExitOnOutOfMemoryError", .flag = &jdk_options.exit_on_out_of_memory},
    {"CrashOnOutOfMemoryError", .flag = &jdk_options.crash_on_out_of_memory},
    {"DisplayVMOutputToStderr", .flag = &jdk_options.remarks_to_stderr},
    {"ShowCodeDetailsInExceptionMessages", .flag = &jdk_options.helpful_null_messages},
    {"UsePerfData", .flag = &jdk_options.use_perf_data},
    {"PerfDisableSharedMem", .flag = &hides_counters},
    {"ReduceSignalUsage", .flag = &jdk_options.reduce_signals},
    {"DisableAttachMechanism", .flag = &jdk_options.disable_attach},
    {"-Xss", .size = &jdk_options.stack_size, .min = SMALLEST_STACK, .max = LARGEST_STACK},
    {"MaxDirectMemorySize", .size = &jdk_options.max_direct_memory, .max = INT64_MAX},
    {"MaxJavaStackTraceDepth", .size = &jdk_options.max_trace_depth, .max = INT32_MAX / 2},
    {"HeapDumpPath", .text = &jdk_options.heap_dump_path},
    // These change nothing here.
    {"OmitStackTraceInFastThrow", .flag = &ignored},
    {"TieredCompilation", .flag = &ignored},
    {"UseBiasedLocking", .flag = &ignored},
    {"EnableDynamicAgentLoading", .flag = &ignored},
    {"UseStringDeduplication", .flag = &ignored},
    {"OptimizeStringConcat", .flag = &ignored},
    {"ParallelRefProcEnabled", .flag = &ignored},
    {"UseCodeCacheFlushing", .flag = &ignored},
    {"SegmentedCodeCache", .flag = &ignored},
    {"UseCountedLoopSafepoints", .flag = &ignored},
    {"UseNUMA", .flag = &ignored},
    {"UseLargePages", .flag = &ignored},
    {"AutoCreateSharedArchive", .flag = &ignored},
    {"ScavengeBeforeFullGC", .flag = &ignored},
    {"RestrictContended", .flag = &ignored},
    {"UseThreadPriorities", .flag = &ignored},
    {"UseCounterDecay", .flag = &ignored},
    {"UseSuperWord", .flag = &ignored},
    {"DebugNonSafepoints", .flag = &ignored},
    {"AlwaysActAsServerClassMachine", .flag = &ignored},
    {0},
};

// They ask for what the VM does anyway, or tune parts of HotSpot that it does not have.
// clang-format off
static const char *const without_effect[] = {
    "-Xshare:off", "-Xshare:auto", "--illegal-access=",
    "-XX:TieredStopAtLevel=", "-XX:CICompilerCount=",
    "-XX:CompressedClassSpaceSize=",
    "-XX:+UseCompressedOops", "-XX:+UseCompressedClassPointers", "-XX:+UseTLAB", "-Xdebug",
    "-XX:+UseCompactObjectHeaders", "-XX:-VMContinuations",
    "-XX:SharedArchiveFile=", "-XX:MinMetaspaceFreeRatio=", "-XX:MaxMetaspaceFreeRatio=",
    "-XX:TypeProfileWidth=", "-XX:LoopUnrollLimit=",
    "-XX:StringTableSize=", "-XX:StringDeduplicationAgeThreshold=",
    "-XX:MaxInlineSize=", "-XX:FreqInlineSize=", "-XX:InlineSmallCode=",
    "-XX:LoopStripMiningIter=", "-XX:GuaranteedSafepointInterval=",
    "-XX:InitialCodeCacheSize=", "-XX:NativeMemoryTracking=off"};
// clang-format on

static const struct {
    const char *prefix, *feature;
} unsupported[] = {
    {"-javaagent:", "Java agents are"},
    {"-agentlib:", "JVMTI agents are"},
    {"-agentpath:", "JVMTI agents are"},
    {"-Xrun", "JVMTI agents are"},
    {"-XX:StartFlightRecording", "JFR (Java Flight Recorder) is"},
    {"-XX:+FlightRecorder", "JFR (Java Flight Recorder) is"},
    {"-XX:FlightRecorderOptions", "JFR (Java Flight Recorder) is"},
    {"-Dcom.sun.management.jmxremote", "remote JMX is"},
    {"-Dcom.sun.management.config.file", "remote JMX is"},
};

// The library reads these options from properties, numbered if they may be repeated.
static struct {
    const char *prefix, *property;
    bool is_numbered;
    unsigned count;
} library_options[] = {
    {"--add-modules=", "jdk.module.addmods", true, 0},
    {"--add-reads=", "jdk.module.addreads", true, 0},
    {"--add-exports=", "jdk.module.addexports", true, 0},
    {"--add-opens=", "jdk.module.addopens", true, 0},
    {"--enable-native-access=", "jdk.module.enable.native.access", true, 0},
    {"--patch-module=", "jdk.module.patch", true, 0},
    {"--limit-modules=", "jdk.module.limitmods", false, 0},
    {"--module-path=", "jdk.module.path", false, 0},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false, 0},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false, 0},
    {"--sun-misc-unsafe-memory-access=", "sun.misc.unsafe.memory.access", false, 0},
};

// Options last as long as the process, so nothing here is ever freed.
static void append(struct jdk_texts *texts, const char *item) {
    VM_APPEND(texts->items, texts->count) = item;
}

static void set_property(const char *name, const char *value) {
    append(&jdk_options.properties, name);
    append(&jdk_options.properties, value);
}

const char *jdk_property(const char *name) {
    for (size_t index = jdk_options.properties.count; index > 0; index -= 2)
        if (strcmp(jdk_options.properties.items[index - 2], name) == 0)
            return jdk_options.properties.items[index - 1];
    return NULL;
}

// Whether the option starts with the prefix. If so, `*value` is the rest of it.
static bool matches(const char *option, const char *prefix, const char **value) {
    *value = vm_after_prefix(option, prefix);
    return *value != NULL;
}

static bool take_library_option(const char *option) {
    for (size_t index = 0; index < VM_COUNT(library_options); index++) {
        const char *value = vm_after_prefix(option, library_options[index].prefix);
        if (value) {
            set_property(vm_format(library_options[index].is_numbered ? "%s.%u" : "%s",
                                   library_options[index].property, library_options[index].count++),
                         value);
            return true;
        }
    }
    return false;
}

static bool has_no_effect(const char *option) {
    for (size_t index = 0; index < VM_COUNT(without_effect); index++) {
        const char *rest = vm_after_prefix(option, without_effect[index]);
        if (rest && (!*rest || rest[-1] == '='))
            return true;
    }
    return false;
}

static enum gc_option_result take_from_tables(const char *option, struct gc_error *error) {
    const char *kilobytes = vm_after_prefix(option, "-XX:ThreadStackSize=");
    VM_TEXT respelled = kilobytes ? vm_format("-Xss%sk", kilobytes) : NULL;
    const char *spelling = respelled ? respelled : option;
    // Zero asks for the default.
    if (fnmatch("-Xss0?([kKmMgG])", spelling, FNM_EXTMATCH) == 0) {
        jdk_options.stack_size = USUAL_STACK;
        return GC_OPTION_TAKEN;
    }
    enum gc_option_result result = gc_take_option(table, spelling, error);
    if (result == GC_OPTION_UNKNOWN)
        result = jit_take_option(option, error);
    if (result == GC_OPTION_UNKNOWN)
        result = vm_take_class_option(option, error);
    return result;
}

static bool has_form(const char *text, const char *pattern) {
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

// Finds what an -Xlog option selects of the log with the tags `class` and `tag`. The collector's
// library, which knows nothing of classes, gets the option too and checks its syntax.
static void select_class_log(const char *option, const char *tag, atomic_bool *is_on) {
    const char *rest;
    if (!matches(option, "-Xlog:", &rest))
        return;
    VM_TEXT pattern = vm_format("@(@(class+%s|%s+class)?([*])|@(class|%s)[*])?(=*)", tag, tag, tag);
    VM_TEXT selections = strndup(rest, strcspn(rest, ":"));
    const bool is_to_stdout = has_form(rest + strlen(selections), "?(:?(stdout)?(:*))");
    bool selected = is_to_stdout && *is_on && strcmp(rest, "disable") != 0;
    for (char *next = selections; next;) {
        const char *selection = strsep(&next, ",");
        if (has_form(selection, pattern))
            selected = !has_form(selection, "*=@(warning|error|off)");
    }
    if (is_to_stdout)
        *is_on = selected;
    else if (selected)
        jio_fprintf(stderr,
                    "gclab: %s: class+%s is left out, as it can be logged only on standard output; "
                    "give -Xlog:class+%s\n",
                    option, tag, tag);
}

static bool parse_option(const char *option, struct gc_error *error) {
    const char *value;
    if (!vm_after_prefix(option, "-Djava.class.path") && !vm_after_prefix(option, "-Dsun.java."))
        append(&jdk_options.given, option);
    for (size_t index = 0; index < VM_COUNT(unsupported); index++)
        if (vm_after_prefix(option, unsupported[index].prefix))
            return gc_fail(error, "%s: %s not supported", option, unsupported[index].feature);
    select_class_log(option, "load", &vm_class_options.logs_loading);
    select_class_log(option, "unload", &vm_class_options.logs_unloading);
    const enum gc_option_result result = take_from_tables(option, error);
    if (result != GC_OPTION_UNKNOWN)
        return result == GC_OPTION_TAKEN;
    if (matches(option, "--patch-module=", &value))
        append(&jdk_options.patches, value);
    if (matches(option, "-D", &value)) {
        const char *end = strchrnul(value, '=');
        set_property(strndup(value, end - value), *end ? end + 1 : end);
    } else if (matches(option, "-Xbootclasspath/a:", &value)) {
        const char *earlier = jdk_options.boot_append;
        jdk_options.boot_append = earlier ? vm_format("%s:%s", earlier, value) : value;
        set_property("jdk.boot.class.path.append", jdk_options.boot_append);
    } else if (matches(option, "--finalization=", &value)) {
        jdk_options.skips_finalizers = strcmp(value, "disabled") == 0;
        return jdk_options.skips_finalizers || strcmp(value, "enabled") == 0 ||
               gc_fail(error, "%s: expected enabled or disabled", option);
    } else if (strcmp(option, "-Xrs") == 0) {
        jdk_options.reduce_signals = true;
    } else if (!take_library_option(option) && !has_no_effect(option) &&
               !jdk_assertion_option(option)) {
        append(&jdk_options.for_collector, option);
    }
    return true;
}

char *jdk_next_word(char **line) {
    char *word = *line + strspn(*line, " \t\r\n"), *from = word, *to = word;
    if (!*word)
        return NULL;
    for (char quote = '\0'; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote ^= *from;
        else
            *to++ = *from;
    }
    *line = from + (*from != '\0');
    *to = '\0';
    return word;
}

static bool parse_variable(const char *name, struct gc_error *error) {
    const char *value = getenv(name);
    if (!value)
        return true;
    fprintf(stderr, "Picked up %s: %s\n", name, value);
    char *rest = strdup(value);
    for (char *option = jdk_next_word(&rest); option; option = jdk_next_word(&rest))
        if (!parse_option(option, error))
            return false;
    return true;
}

static void set_default_properties(void) {
    const char *libraries = getenv("LD_LIBRARY_PATH");
    set_property("java.vm.specification.name", "Java Virtual Machine Specification");
    set_property("java.vm.specification.vendor", "Oracle Corporation");
    set_property("java.vm.name", "gclab 64-Bit VM");
    set_property("java.vm.vendor", "gclab");
    set_property("jdk.debug", "release");
    set_property("java.class.path", "");
    set_property("java.library.path",
                 vm_format("%s%s/usr/java/packages/lib:/usr/lib/" MULTIARCH "/jni:/lib/" MULTIARCH
                           ":/usr/lib/" MULTIARCH ":/usr/lib/jni:/lib:/usr/lib",
                           libraries ? libraries : "", libraries ? ":" : ""));
}

// The JDK that an option names, or else the one whose launcher has loaded us.
static const char *given_java_home(void) {
    if (jdk_property("java.home"))
        return jdk_property("java.home");
    Dl_info launcher;
    void *launch = dlsym(RTLD_DEFAULT, "JLI_Launch");
    static char path[PATH_MAX];
    return launch && dladdr(launch, &launcher) && realpath(launcher.dli_fname, path)
               ? dirname(dirname(path))
               : NULL;
}

static void adopt_jdk(const struct jdk_home *home) {
    jdk_release = *home->release;
    classfile_newest_version = jdk_release.class_file_version;
    jdk_options.java_home = home->path;
    set_property("java.home", home->path);
    set_property("java.vm.specification.version", vm_format("%d", jdk_release.number));
    set_property("java.vm.version", home->version);
}

bool jdk_parse_options(const JavaVMInitArgs *arguments, struct gc_error *error) {
    set_default_properties();
    if (!parse_variable("JAVA_TOOL_OPTIONS", error))
        return false;
    for (jint index = 0; index < arguments->nOptions; index++) {
        JavaVMOption option = arguments->options[index];
        if (strcmp(option.optionString, "exit") == 0)
            jdk_options.exit_hook = option.extraInfo;
        else if (strcmp(option.optionString, "abort") == 0)
            jdk_options.abort_hook = option.extraInfo;
        else if (strcmp(option.optionString, "vfprintf") == 0)
            jdk_options.print_hook = option.extraInfo;
        else if (!parse_option(strdup(option.optionString), error))
            return false;
    }
    if (arguments->ignoreUnrecognized)
        append(&jdk_options.for_collector, "-XX:+IgnoreUnrecognizedVMOptions");
    static struct jdk_home home;
    if (!parse_variable("_JAVA_OPTIONS", error) ||
        !jdk_find_home(given_java_home(), &home, error->message, sizeof error->message))
        return false;
    adopt_jdk(&home);
    jdk_options.java_version = home.version;
    set_property("java.vm.info", !jit_is_on()               ? "interpreted mode"
                                 : jit_options.compiles_all ? "compiled mode"
                                                            : "mixed mode");
    if (jit_is_on())
        set_property("sun.management.compiler", "gclab Optimizing Compiler");
    jdk_options.use_perf_data &= !hides_counters;
    if (!jdk_property("sun.boot.library.path"))
        set_property("sun.boot.library.path", vm_format("%s/lib", jdk_options.java_home));
    if (jdk_options.max_direct_memory)
        set_property("sun.nio.MaxDirectMemorySize",
                     vm_format("%zu", jdk_options.max_direct_memory));
    if (!jdk_options.max_trace_depth)
        jdk_options.max_trace_depth = INT32_MAX;
    return true;
}
