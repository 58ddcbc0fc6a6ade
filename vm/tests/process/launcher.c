#include <signal.h>

#include "run.h"

// It fails if there are no collectors, as when the tool cannot start under a limit.
#define ON_EACH_COLLECTOR(command)                                                                 \
    "names=$(\"$BUILD/libexec/gclab/gc-tool\" collectors | cut -d' ' -f1 | grep .) || "            \
    "{ echo 'no collectors'; exit 1; }; "                                                          \
    "for GC in $names; do " command " || { echo \"fails on $GC\"; exit 1; }; done"
#define EMBEDDER "\"$BUILD/tests/process/embedder\" "

TestSuite(launcher, .init = enter_folder, .fini = leave_folder);

Test(launcher, bad_options_are_refused_by_name) {
    CHECK("\"$JAVA\" -XX:+NoSuchFlag Subject", 1, "NoSuchFlag");
    CHECK("\"$JAVA\" -Xgc:imaginary Subject", 1, "imaginary");
    CHECK("\"$JAVA\" -Xmx12q Subject", 1, "-Xmx12q");
    CHECK("\"$JAVA\" -Xmx33g Subject", 1, "32 GiB");
    CHECK("\"$JAVA\" -Xss1k Subject", 1, "-Xss1k");
    CHECK("\"$JAVA\" -XX:MaxMetaspaceSize=big Subject", 1,
          "invalid size in '-XX:MaxMetaspaceSize=big'");
    CHECK("\"$JAVA\" -XX:UsePerfData Subject", 1, "write -XX:\\+UsePerfData or");
    CHECK("\"$JAVA\" --add-modules no.such Subject", 1, "no\\.such");
    CHECK("\"$JAVA\" Absent", 1, "main class Absent");
}

Test(launcher, unsupported_features_are_named) {
    CHECK("\"$JAVA\" -javaagent:a.jar Subject", 1, "Java agents are not supported");
    CHECK("\"$JAVA\" -agentlib:jdwp Subject", 1, "JVMTI agents are not supported");
    CHECK("\"$JAVA\" -XX:StartFlightRecording Subject", 1, "JFR .* not supported");
    CHECK("\"$JAVA\" -Dcom.sun.management.jmxremote Subject", 1, "remote JMX is not supported");
}

#define CLASS_LOG(options) "\"$JAVA\" " options " Subject exit"
#define LOADED "^\\[info\\]\\[class,load\\] Subject source"

Test(launcher, classes_are_logged_in_any_spelling) {
    CHECK(CLASS_LOG("-Xlog:class+load"), 5, LOADED);
    CHECK(CLASS_LOG("-Xlog:class+load=info"), 5, LOADED);
    CHECK(CLASS_LOG("-Xlog:load+class=debug:stdout"), 5, LOADED);
    CHECK(CLASS_LOG("'-Xlog:class*::uptime'"), 5, LOADED);
    CHECK(CLASS_LOG("-Xlog:gc,class+load"), 5, LOADED, "\\[gc\\] Using");
    CHECK(CLASS_LOG("-Xlog:class+unload=info -Xlog:class -Xlog:gc+class+load"), 5, "\\A\\z");
    CHECK(CLASS_LOG("'-Xlog:class*,class+load=off'"), 5, "\\A\\z");
    CHECK(CLASS_LOG("-Xlog:class+load -Xlog:disable"), 5, "\\A\\z");
    CHECK(CLASS_LOG("-Xlog:class+load=loud"), 1, "invalid level 'loud'");
}

Test(launcher, a_class_log_to_another_output_gets_a_warning) {
    CHECK(CLASS_LOG("-Xlog:gc,class+load:file=log") "; cat log", 0,
          "\\Agclab: -Xlog:gc,class\\+load:file=log: .* standard output.*\n.*Using.*\n\\z");
    CHECK(CLASS_LOG("-Xlog:class+unload:stderr"), 5, "standard output");
    CHECK(CLASS_LOG("-Xlog:class+load -Xlog:gc,class+load=off:log"), 5, "\\A\\[info", LOADED);
}

Test(launcher, another_jdk_gets_advice) {
    CHECK("echo 'JAVA_VERSION=\"22.0.2\"' >release; GCLAB_JDK=. \"$JAVA\" Subject", 1,
          "JDK 17, 21 or 25", "JDK 22\\.0\\.2", "set GCLAB_JDK");
    CHECK("mkdir -p conda/lib/jvm && cp release conda/lib/jvm && GCLAB_JDK=conda \"$JAVA\" Subject",
          1, "conda is JDK 22");
    CHECK(EMBEDDER "-Djava.home=. exit", 1, "JDK 22", "set java.home");
    CHECK("GCLAB_JDK= JAVA_HOME=. \"$JAVA\" Subject exit 2>&1 >/dev/null", 5,
          "\\Agclab: JAVA_HOME is JDK 22\\.0\\.2, .* 17, 21 or 25; using JDK \\d.* in /.*\n\\z");
    CHECK("JAVA_HOME=. \"$JAVA\" Subject exit 2>&1 | grep -c JAVA_HOME", 1, "^0$");
}

Test(launcher, options_come_from_files_and_variables_and_never_choose_hotspot) {
    CHECK("echo '-server -Dfrom.file=1' >options; JAVA_TOOL_OPTIONS=-Dfrom.variable=2 "
          "\"$JAVA\" @options Subject properties java.vm.vendor from.file from.variable",
          0, "^gclab\n1\n2$");
    CHECK("JAVA_TOOL_OPTIONS=\"-Da='x  y' -Db=1\" _JAVA_OPTIONS=-Db=3 \"$JAVA\" -Db=2 Subject "
          "properties a b",
          0, "^x  y\n3$");
    CHECK("\"$JAVA\" -XX:ActiveProcessorCount=37 -XX:ThreadStackSize=512 Subject processors", 0,
          "^37$");
    CHECK("\"$JAVA\" -Xss0 -XX:ThreadStackSize=0 -XX:+UseStringDeduplication -XX:+UseNUMA "
          "-XX:+ParallelRefProcEnabled -XX:MaxInlineSize=70 Subject properties java.vm.vendor",
          0, "^gclab$");
}

Test(launcher, the_release_is_that_of_the_jdk) {
    CHECK("\"$JAVA\" Subject properties java.vm.specification.version | grep -x \"$RELEASE\"", 0,
          "");
}

Test(launcher, a_source_file_may_be_just_an_instance_main) {
    if (g_strcmp0(g_getenv("RELEASE"), "17") == 0)
        cr_skip_test("JDK 17 has no such form");
    CHECK("echo 'void main() { System.out.println(getClass().getName()); }' >Short.java; "
          "\"$JAVA\" --enable-preview --source $RELEASE Short.java",
          0, "^Short$");
}

Test(launcher, a_program_may_be_several_source_files) {
    if (g_strcmp0(g_getenv("RELEASE"), "25") != 0)
        cr_skip_test("only JDK 25 has this form");
    CHECK("mkdir parts && echo 'package parts; public record Part(int size) {}' >parts/Part.java; "
          "echo 'void main() { IO.println(new parts.Part(3)); }' >Whole.java; \"$JAVA\" Whole.java",
          0, "^Part\\[size=3\\]$");
}

Test(launcher, a_crash_names_the_collector_and_the_java_stack) {
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer reports crashes itself");
#endif
    CHECK("\"$JAVA\" -Xgc:copying Subject crash", 128 + SIGABRT, "SIGSEGV",
          "Collector: copying, phase: not collecting", "Subject\\.poke.*\n.*Subject\\.crash");
    CHECK("\"$JAVA\" Subject damage", 128 + SIGABRT,
          "thread \\d+:\n.*Subject\\.follow.*\n.*Subject\\.damage");
    CHECK("\"$JAVA\" -Xgc:parallel -XX:ParallelGCThreads=4 Subject damage collect", 128 + SIGABRT,
          "Collector: parallel, phase: (?!not)", "Subject\\.damage");
    CHECK("\"$JAVA\" -Xmx8m -XX:+CrashOnOutOfMemoryError Subject fill", 128 + SIGABRT,
          "OutOfMemoryError", "Subject\\.fill");
    CHECK(EMBEDDER "crash", 77, "Subject\\.poke");
}

Test(launcher, a_heap_that_cannot_be_reserved_is_refused_by_name) {
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer needs the address space");
#endif
    CHECK("ulimit -v 300000; \"$JAVA\" -Xmx16m Subject", 1, "address space|cannot reserve");
    CHECK("ulimit -v 2000000; " ON_EACH_COLLECTOR(
              "\"$JAVA\" -Xgc:$GC -Xmx4g Subject 2>&1 | grep -q 'cannot reserve.*-Xmx'"),
          0, "");
}

Test(launcher, the_default_heap_fits_under_a_limit_on_data) {
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer needs the address space");
#endif
    CHECK("ulimit -d 1500000; " ON_EACH_COLLECTOR("\"$JAVA\" -Xgc:$GC Subject properties"), 0, "");
    CHECK("ulimit -d 1500000; \"$JAVA\" -Xmx2g Subject", 1, "-Xmx.*ulimit -d");
}

Test(launcher, a_tiny_heap_ends_in_an_error_that_says_so) {
    CHECK("\"$JAVA\" -Xmx1k Subject", 1, "-Xmx.* too small");
    CHECK(ON_EACH_COLLECTOR(
              "\"$JAVA\" -Xgc:$GC -Xmx1m Subject fill 2>&1 | grep -Eq 'OutOfMemoryError|-Xmx'"),
          0, "");
}

Test(launcher, a_boot_module_can_be_patched) {
    CHECK("echo 'package java.util; public class Patched {}' >Patched.java && \"$JDK/bin/javac\" "
          "-J-XX:TieredStopAtLevel=1 --patch-module java.base=. -d patch Patched.java && "
          "\"$JAVA\" --patch-module java.base=patch Subject patched",
          0, "^module java.base$");
}

Test(launcher, counts_alone_leak_cycles_and_nothing_else) {
    CHECK("\"$JAVA\" -Xgc:refcount -Xmx16m -XX:-CollectCycles Subject chains", 0, "finished");
    CHECK("\"$JAVA\" -Xgc:refcount -Xmx16m -XX:-CollectCycles Subject cycles", 1,
          "OutOfMemoryError");
    CHECK("\"$JAVA\" -Xgc:refcount -Xmx16m Subject cycles", 0, "finished");
}

Test(launcher, the_lifetime_profile_names_allocation_sites) {
    CHECK("\"$JAVA\" -Xmx16m -XX:+LifetimeProfile -XX:EventFile=events Subject chains && tail -n 3 "
          "events",
          0, "Subject\\.drop:\\d+");
}

Test(launcher, a_c_program_embeds_the_vm) {
    CHECK(EMBEDDER "\"-Djava.home=$JDK\" daemon", 0, "^destroyed: 0, VMs: 0, GetEnv: -2$");
    CHECK(EMBEDDER "-Xunknown exit", 1, "^hooked: .*-Xunknown");
    CHECK(EMBEDDER "-Xunknown _unknown lenient exit", 5, "^exit hook: 5$");
}
