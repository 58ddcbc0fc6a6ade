#include <signal.h>

#include "run.h"

TestSuite(launcher, .init = enter_folder, .fini = leave_folder);

Test(launcher, bad_options_are_refused_by_name) {
    CHECK("\"$JAVA\" -XX:+NoSuchFlag Subject", 1, "NoSuchFlag");
    CHECK("\"$JAVA\" -Xgc:imaginary Subject", 1, "imaginary");
    CHECK("\"$JAVA\" -Xmx12q Subject", 1, "-Xmx12q");
    CHECK("\"$JAVA\" -Xmx33g Subject", 1, "32 GiB");
    CHECK("\"$JAVA\" -Xss1k Subject", 1, "-Xss1k");
    CHECK("\"$JAVA\" --add-modules no.such Subject", 1, "no\\.such");
    CHECK("\"$JAVA\" Absent", 1, "main class Absent");
}

Test(launcher, unsupported_features_are_named) {
    CHECK("\"$JAVA\" -javaagent:a.jar Subject", 1, "Java agents are not supported");
    CHECK("\"$JAVA\" -agentlib:jdwp Subject", 1, "JVMTI agents are not supported");
    CHECK("\"$JAVA\" -XX:StartFlightRecording Subject", 1, "JFR .* not supported");
    CHECK("\"$JAVA\" -Dcom.sun.management.jmxremote Subject", 1, "remote JMX is not supported");
}

Test(launcher, another_jdk_gets_advice) {
    CHECK("echo 'JAVA_VERSION=\"21.0.2\"' >release; GCLAB_JDK=. \"$JAVA\" Subject", 1, "JDK 17",
          "JDK 21\\.0\\.2", "set GCLAB_JDK");
}

Test(launcher, options_come_from_files_and_variables_and_never_choose_hotspot) {
    CHECK("echo '-server -Dfrom.file=1' >options; JAVA_TOOL_OPTIONS=-Dfrom.variable=2 "
          "\"$JAVA\" @options Subject properties java.vm.vendor from.file from.variable",
          0, "^gclab\n1\n2$");
}

Test(launcher, a_crash_names_the_collector_and_the_java_stack) {
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer reports crashes itself");
#endif
    CHECK("\"$JAVA\" -Xgc:copying Subject crash", 128 + SIGABRT, "SIGSEGV",
          "Collector: copying, phase: not collecting", "Subject\\.crash");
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
    CHECK("\"$BUILD/tests/process/embedder\" \"-Djava.home=$JDK\"", 0, "^ff$");
}
