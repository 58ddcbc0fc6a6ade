// The JDK's own tools on a running VM, and VisualVM's readers on its counters and heap dumps.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run.h"

TestSuite(tools, .init = enter_folder, .fini = leave_folder);

// It ends when this process does, since its input then closes.
static GPid start_subject_with(const char *options) {
    GPid subject;
    int input;
    g_autofree char *line = g_strdup_printf(
        "exec \"$JAVA\" -Djava.rmi.server.hostname=127.0.0.1 -Xmx32m %s Subject deadlock >output",
        options);
    char *command[] = {"/bin/sh", "-c", line, NULL};
    cr_assert(g_spawn_async_with_pipes(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                       &subject, &input, NULL, NULL, NULL));
    g_autofree char *pid = g_strdup_printf("%d", subject);
    g_setenv("PID", pid, true);
    CHECK(AWAIT("grep -qs ready output") AWAIT("[ -s /tmp/hsperfdata_$(id -un)/$PID ]"), 0, "");
    return subject;
}

static GPid start_subject(void) {
    return start_subject_with("");
}

static void stop_subject(GPid subject) {
    int status;
    kill(subject, SIGTERM);
    cr_assert_eq(waitpid(subject, &status, 0), subject);
    cr_expect(WIFEXITED(status) && WEXITSTATUS(status) == 128 + SIGTERM);
    CHECK("[ ! -e /tmp/.java_pid$PID ] && [ ! -e /tmp/hsperfdata_$(id -un)/$PID ]", 0, "");
}

Test(tools, counters) {
    GPid subject = start_subject();
    CHECK(TOOL("jps") "-mv | grep \"^$PID \"", 0, "Subject deadlock .* -Xmx32m");
    CHECK(TOOL("jcmd") "$PID GC.run && sleep 1 && " TOOL("jstat") "-gc $PID", 0,
          "^( +\\d+[.,]\\d){12} +\\d+ +[\\d.,]+ +1 ");
    CHECK(TOOL("jstat") "-gcutil $PID", 0, "FGC", "^( +\\d+[.,]\\d\\d){5} ");
    CHECK(TOOL("jcmd") "$PID GC.heap_info", 0, "generational heap", "Metaspace +used [1-9]");
    CHECK(TOOL("jinfo") "$PID", 0, "^java.vm.vendor=gclab$", "^java_command: Subject deadlock$");
    CHECK("stat -c %a /tmp/.java_pid$PID /tmp/hsperfdata_$(id -un)/$PID", 0, "\\A600\n600$");
    CHECK(TOOL("jcmd") "$PID JFR.start", 1, "JFR .* not supported");
    stop_subject(subject);
}

#define READ_COUNTERS                                                                              \
    "\"$JDK/bin/java\" -XX:TieredStopAtLevel=1 "                                                   \
    "--add-exports=jdk.internal.jvmstat/sun.jvmstat.monitor=ALL-UNNAMED "                          \
    "--add-exports=jdk.internal.jvmstat/sun.jvmstat.monitor.event=ALL-UNNAMED "                    \
    "-cp \"$CLASSPATH:$VISUALVM/visualvm/modules/*:$VISUALVM/platform/lib/*\" ReadCounters "

Test(tools, visualvm_reads_the_limits_from_the_counters) {
    const char *const collectors[] = {"-XX:+UseSerialGC", "-XX:+UseG1GC", "-XX:+UseShenandoahGC",
                                      "-XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational"};
    for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
        g_autofree char *options = g_strconcat(collectors[i], " -XX:MaxMetaspaceSize=48m", NULL);
        GPid subject = start_subject_with(options);
        CHECK(READ_COUNTERS "$PID; rm output", 0, "^GenMaxCapacity: heap 32m, metaspace 48m$",
              "^ApplicationTime: [1-9]", "^JavaVersion: \\d\\d", "^VmVendor: gclab$",
              "^VmInfo: mixed mode$");
        stop_subject(subject);
    }
}

Test(tools, metaspace_is_bounded_by_the_memory_that_the_heap_goes_by) {
    GPid subject = start_subject_with("-XX:MaxRAM=1g");
    CHECK(TOOL("jcmd") "$PID PerfCounter.print", 0, "^sun.gc.metaspace.maxCapacity=1073741824$");
    stop_subject(subject);
}

Test(tools, counters_are_read_from_inside_a_vm) {
    GPid subject = start_subject();
    CHECK("\"$JAVA\" -m jdk.jcmd/sun.tools.jps.Jps -m | grep \"^$PID \"", 0, "Subject deadlock");
    CHECK("\"$JAVA\" --add-exports=java.base/jdk.internal.perf=ALL-UNNAMED Subject own-counters", 0,
          "^cafec0c0$");
    stop_subject(subject);
}

Test(tools, attach_again_once_the_socket_is_deleted) {
    GPid subject = start_subject();
    CHECK(TOOL("jcmd") "$PID VM.uptime && rm /tmp/.java_pid$PID && " TOOL("jcmd") "$PID VM.version",
          0, "gclab.* version");
    stop_subject(subject);
}

Test(tools, a_jmx_client_on_this_machine) {
    GPid subject = start_subject();
    CHECK("\"$JDK/bin/java\" -XX:TieredStopAtLevel=1 Console $PID", 0, "^same address again: true$",
          "^heap .* used = [1-9]", "^pool Metaspace [1-9]", "^collector generational full [1-9]",
          "^deadlocked first$", "^deadlocked second$");
    CHECK(TOOL("jcmd") "$PID ManagementAgent.start jmxremote.port=0", 1,
          "Remote JMX is not supported");
    stop_subject(subject);
}

Test(tools, the_memory_bean_turns_the_log_on_and_off) {
    CHECK("\"$JAVA\" -Xms64m Subject verbose", 0,
          "\\Afalse\ntrue\n\\[[\\d.]+s\\]\\[info\\]\\[gc\\] GC\\(1\\) Pause Full .*\nfalse\n\\z");
}

Test(tools, threads) {
    GPid subject = start_subject();
    CHECK("kill -QUIT $PID; " AWAIT("grep -q Metaspace output") "cat output", 0, "^\"main\" #[13] ",
          "Found 1 deadlock");
    CHECK(TOOL("jstack") "-l $PID", 0,
          "BLOCKED \\(on object monitor\\)\n\tat Subject.lockThenMonitor\\(Subject.java:\\d+\\)",
          "\\)\n\t- waiting to lock <0x\\w+> \\(a Subject\\$Door\\)",
          "at Subject.monitorThenLock.*\n\t- locked <0x\\w+> \\(a Subject\\$Door\\)",
          "synchronizers:\n\t- <0x\\w+> \\(a java.util.concurrent.locks.ReentrantLock",
          "\"first\":\n  waiting for ownable synchronizer .*\n  which is held by \"second\"");
    CHECK(TOOL("jcmd") "$PID Thread.print -l=true", 0, "Found 1 deadlock", "ownable synchronizers");
    stop_subject(subject);
}

Test(tools, heap) {
    GPid subject = start_subject();
    CHECK(TOOL("jmap") "-histo $PID", 0, " 1000 +24000  Subject\\$Link$");
    CHECK(TOOL("jmap") "'-histo:live,parallel=2,file=my table' $PID && cat 'my table'", 0,
          "\\AHeap inspection file created: .*my table$", " 1000 +24000  Subject\\$Link$");
    CHECK(TOOL("jmap") "-histo:file=absent/table $PID", 1, "absent/table: No such file");
    CHECK(TOOL("jcmd") "$PID GC.class_histogram -parallel=2", 0, " 1000 +24000  Subject\\$Link$");
    CHECK(TOOL("jmap") "'-dump:live,format=b,file=my heap' $PID && " READ_DUMP "'my heap'", 0,
          "^1000 links that sum to 499500, rooted: true$", "^frame: Subject.lockThenMonitor$");
    CHECK(TOOL("jcmd") "$PID GC.heap_dump \"'my heap'\"", 1, "File exists");
    stop_subject(subject);
}

Test(tools, threads_with_the_heap_full) {
    CHECK("\"$JAVA\" -Xmx8m Subject stay-full >output & " AWAIT(
              "grep -qs ready output") "kill -QUIT $!; " AWAIT("grep -q Metaspace output || ! kill "
                                                               "-0 $!") "kill -KILL $!; cat output",
          0, "at Subject.stayFull");
}

Test(tools, dump_on_out_of_memory) {
    CHECK("\"$JAVA\" -Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=. Subject fill", 1,
          "Heap dump file created", "OutOfMemoryError: Java heap space\n\tat Subject");
    CHECK(READ_DUMP "java_pid*.hprof", 0, "^1000 links", "^frame: Subject.fill$");
}
