// The harness, to which front.c passes every command but `java`: hands the arguments to a
// subcommand.
#include "report/commands.h"
#include "run/commands.h"
#include "support/paths.h"
#include "support/version.h"

#include <errno.h>
#include <glib.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int gc_tool_command(G_GNUC_UNUSED int argc, char **argv) {
    g_autofree char *path = paths_libexec("gc-tool");
    *--argv = path;
    execv(path, argv);
    fprintf(stderr, "gclab: cannot start %s: %s\n", path, strerror(errno));
    return EXIT_FAILURE;
}

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv); // argv[0] is the subcommand's name.
    const char *summary;
} commands[] = {
    {"collectors", gc_tool_command, "list the collectors"},
    {"run", run_command, "run an experiment, then report on it"},
    {"record", record_command, "record what a Java program does to its heap, for replay"},
    {"minheap", minheap_command, "find the smallest heap that works"},
    {"job", job_command, "run part of a planned experiment, for a cluster"},
    {"report", report_command, "write an experiment's report, or compare two experiments"},
    {"log", log_command, "summarise and plot GC logs"},
    {"check", gc_tool_command, "test a collector for conformance"},
};

static void print_usage(FILE *stream) {
    fputs("Usage: gclab COMMAND [ARGUMENTS]\n\nA testbed for garbage collectors.\n\n", stream);
    fputs("  java        run a Java program on one of the collectors\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`gclab COMMAND --help` describes a command; `gclab --version` names the build.\n",
          stream);
}

// What a command prints is its result, and is often sent to a file.
static int check_output(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "gclab: cannot write the standard output: %s\n", strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    // Text follows the user's locale; numbers keep their decimal point.
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_FAILURE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("gclab %s (commit %s)\n", version_number, version_commit);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            g_autofree char *name = g_strconcat("gclab ", argv[1], NULL);
            g_set_prgname(name);
            return check_output(commands[i].run(argc - 1, argv + 1));
        }
    }
    fprintf(stderr, "gclab: unknown command '%s'; `gclab --help` lists the commands\n", argv[1]);
    return EXIT_FAILURE;
}
