// The compiler's options and limits, and what inspects a process while it runs compiled code.
#include <signal.h>

#include "run.h"

#define JAVA "\"$JAVA\" -Xbatch -XX:+PrintCompilation "
#define COMPILED(method) "Heated::" method " \\(\\d+ bytes\\)$"
// A pattern that matches only if no line has the other.
#define NOWHERE(pattern) "\\A(?![\\s\\S]*" pattern ")"
#define ONLY_SUM "-XX:CompileCommand=compileonly,Heated::sum "

TestSuite(compiler, .init = enter_folder, .fini = leave_folder);

Test(compiler, can_be_switched_off_and_on) {
    CHECK(JAVA "Heated sum", 0, COMPILED("sum"), "^30000$");
    CHECK("for off in -Xint -XX:-UseCompiler -XX:TieredStopAtLevel=0; do " JAVA
          "$off Heated sum; done",
          0, "\\A(30000\n){3}\\z");
    CHECK(JAVA "-Xint -Xmixed Heated sum", 0, COMPILED("sum"));
}

Test(compiler, thresholds_decide_what_is_compiled) {
    CHECK(JAVA "-XX:CompileThreshold=100k Heated sum", 0, NOWHERE("Heated::"), "^30000$");
    CHECK(JAVA "-Xcomp -XX:CompileCommand=compileonly,Heated::* Heated sum", 0, COMPILED("main"));
    CHECK(JAVA "Heated loop", 0, "% .* Heated::sum @ \\d+ ", "^1500000$");
    CHECK(JAVA "-XX:-UseOnStackReplacement Heated loop", 0, NOWHERE(" @ "), "^1500000$");
    CHECK("\"$JAVA\" -XX:-BackgroundCompilation -XX:+CITime " ONLY_SUM "Heated sum", 0,
          "^Compiled 1 methods, [1-9]\\d* bytes of bytecode");
}

Test(compiler, commands_pick_methods) {
    CHECK(JAVA "-XX:CompileCommand=exclude,Heated.sum Heated sum", 0, NOWHERE(COMPILED("sum")),
          "Heated::sum .* COMPILE SKIPPED: excluded", COMPILED("first"));
    CHECK(JAVA ONLY_SUM "Heated sum", 0, NOWHERE(COMPILED("first")), COMPILED("sum"));
    CHECK(JAVA "'-XX:CompileCommand=print Heated first' Heated sum", 0,
          "^Compiled method \\d+, Heated::first\n.* sub rsp", NOWHERE("method \\d+, Heated::sum"));
    CHECK(JAVA ONLY_SUM "-XX:+PrintAssembly Heated sum", 0, ", Heated::sum$", "  ret$");
}

Test(compiler, gives_up_an_intrinsic_that_keeps_declining) {
    CHECK(JAVA "Heated copy", 0, "System::arraycopy .* COMPILE SKIPPED: its intrinsic declines$",
          "System::arraycopy .* made not entrant$");
}

Test(compiler, deoptimizes_a_lot_when_told_to) {
    CHECK(JAVA "-XX:+DeoptimizeALot Heated spin", 0, "Heated::sum .* made not entrant$");
}

#define LAST_GRAPH(options)                                                                        \
    JAVA ONLY_SUM "-XX:+PrintIdeal -XX:+VerifyGraphEdges " options                                 \
                  " Heated sum | sed -n '/after lowering/,$p'"

Test(compiler, optimisations_can_be_switched_off) {
    CHECK(LAST_GRAPH(""), 0, "PHI", NOWHERE("(CALL|NEW_ARRAY)"), "^30000$");
    CHECK(LAST_GRAPH("-XX:-DoEscapeAnalysis"), 0, "NEW_ARRAY", NOWHERE("CALL"), "^30000$");
    CHECK(LAST_GRAPH("-XX:-Inline"), 0, "CALL .* Heated.first", "^30000$");
    CHECK(LAST_GRAPH("-XX:MaxInlineLevel=0"), 0, "CALL .* Heated.first", "^30000$");
    CHECK(LAST_GRAPH("-XX:CompileCommand=dontinline,Heated::first"), 0, "CALL .* Heated.first");
}

Test(compiler, bad_values_are_refused_by_name) {
    static const char *const options[] = {
        "CompileThreshold=",          "CompileThreshold=-1",      "CompileThreshold=many",
        "CompileThreshold=3g",        "ReservedCodeCacheSize=1k", "ReservedCodeCacheSize=3g",
        "MaxInlineLevel=101",         "MaxInlineLevel=1.5",       "CompileCommand=exclude",
        "CompileCommand=compileonly,"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *command = g_strdup_printf("\"$JAVA\" -XX:%s Heated sum", options[i]);
        g_autofree char *message =
            g_strdup_printf("-XX:%s(: expected a|'; \\w+ is a whole number) ", options[i]);
        CHECK(command, 1, message);
    }
}

Test(compiler, a_program_goes_on_when_the_code_cache_is_full) {
    CHECK(JAVA "-Xcomp -XX:ReservedCodeCacheSize=16k Heated sum", 0, "bytes\\)$",
          "COMPILE SKIPPED: .*cache is full", "^30000$");
}

// The cache has room for 128 methods.
Test(compiler, code_is_freed_with_its_loader) {
    CHECK(JAVA "-XX:ReservedCodeCacheSize=16k '-XX:CompileCommand=compileonly,*::work' Heated "
               "reload | grep -c '::work ([0-9]* bytes)$'",
          0, "^200$");
}

// A limit that ended in no error would be reached again and again.
Test(compiler, the_overhead_limit_ends_compiled_code) {
    CHECK(JAVA "-Xgc:markcompact -Xmx8m -Xlog:gc+ergo Creep", 0, "Creep::allocate", "^caught$",
          NOWHERE("limit exceeded[\\s\\S]*limit exceeded"));
}

Test(compiler, no_memory_is_both_writable_and_executable) {
    CHECK(JAVA "Heated maps", 0, COMPILED("sum"), " r-xs ", NOWHERE(" .wx. "));
}

Test(compiler, the_perf_map_names_methods) {
    CHECK("\"$JAVA\" -Xbatch -XX:+DumpPerfMapAtExit Heated sum & wait; mv /tmp/perf-$!.map map && "
          "cat map",
          0, "^[0-9a-f]{8,} [0-9a-f]+ Heated::sum$");
}

Test(compiler, has_a_bean) {
    CHECK("\"$JAVA\" -Xbatch Heated bean", 0, "^\\S.* has taken time: true$");
    CHECK("\"$JAVA\" -Xint Heated bean", 0, "^no compiler$");
}

Test(compiler, a_crash_names_the_compiled_method_and_its_callers) {
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer reports crashes itself");
#endif
    CHECK(JAVA "-XX:CompileCommand=dontinline,*::number Heated crash", 128 + SIGABRT,
          COMPILED("callFollow"), "SIGSEGV .* in the compiled code of Subject.Link\\.number",
          "Heated\\.follow.*\n.*Heated\\.callFollow.*\n.*Heated\\.crash");
}

Test(compiler, the_lifetime_profile_names_inlined_allocation_sites) {
    CHECK(JAVA "-Xmx16m -XX:+LifetimeProfile -XX:EventFile=events Heated allocate && tail -n 3 "
               "events",
          0, COMPILED("allocate"), "Heated\\.inner:\\d+\", ?\"allocated_bytes\": ?1[5-9]\\d{6}\\b",
          NOWHERE("Heated\\.allocate:"));
}

Test(compiler, tools_see_compiled_and_inlined_frames) {
    CHECK("mkfifo input; " JAVA "-Xmx32m -XX:CompileCommand=dontinline,Heated::pause Heated wait "
          "<input >output & exec 3>input; " AWAIT("grep -qs ready output")
              TOOL("jstack") "$!; " TOOL("jcmd") "$! GC.heap_dump \"$PWD/heap\"; "
                                                 "exec 3>&-; wait; cat output; " READ_DUMP "heap",
          0, COMPILED("hold"),
          "at Heated.inlined\\(Heated.java:\\d+\\)\n\t- locked <0x\\w+> \\(a Heated\\$Door\\)\n"
          "\tat Heated.hold\\(",
          "^1000 links that sum to 499500, rooted: true$", "^frame: Heated.inlined$",
          "^frame: Heated.hold$");
}

Test(compiler, its_total_time_ends_the_event_stream) {
    CHECK("\"$JAVA\" -XX:EventFile=stdout -Xcomp -version", 0, "\"end\".*\"compile_ns\":[1-9]");
    CHECK("\"$JAVA\" -XX:EventFile=stdout -Xint -version", 0, "\"end\"(?!.*compile_ns)");
}
