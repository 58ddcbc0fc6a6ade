// `--help`, the manual page and the manual name the same commands and options.
#include "tests/sandbox.h"

// The shell function `options` lists the long options in its input, and `section` prints the
// parts of the manual page that are about a command's options.
#define FUNCTIONS                                                                                  \
    "top=$FIXTURES/../../..\n"                                                                     \
    "options() { grep -oE -e '(^|[ `])--[a-z][-a-z]*' | tr -d ' `' | grep -vx -e --help | sort "   \
    "-u; }\n"                                                                                      \
    "section() { tr -d '\\\\' <\"$top/docs/gclab.1\" | awk -v name=\"$1\" "                        \
    "'/^.SH/ { inside = /OPTIONS/ && index($0 \" \", \" \" toupper(name) \" \") } inside'; }\n"

static void list_commands(void) {
    sandbox_enter();
    sandbox_expect("gclab --help | awk '/^  / { print $1 }' | tee commands", 0, "minheap\n");
}

TestSuite(manual, .init = list_commands, .fini = sandbox_leave);

Test(manual, page_has_the_commands_and_options_of_help) {
    sandbox_expect(FUNCTIONS "set -e; sed -n '/^.SH COMMANDS/,/^.SH/ { /^.TP/ { n; s/^.B //p; } }' "
                             "\"$top/docs/gclab.1\" | diff commands -\n"
                             "for command in $(cat commands); do\n"
                             "  gclab $command --help >help; grep -q \"gclab $command\" help\n"
                             "  grep '^  -' help | options | tee offered\n"
                             "  section $command | options | diff offered -\n"
                             "done",
                   0, "--sshlogin");
}

Test(manual, describes_every_option_of_help) {
    sandbox_expect(
        FUNCTIONS
        "set -e\n"
        "for pair in run:running minheap:running job:running report:reports log:logs; do\n"
        "  options <\"$top/docs/${pair#*:}.md\" >described\n"
        "  gclab ${pair%:*} --help | options | comm -23 - described\n"
        "done; echo end",
        0, "end");
    cr_expect_str_eq(sandbox_output, "end\n");
}

Test(manual, gives_commands_only_options_that_they_have) {
    sandbox_expect(FUNCTIONS "for command in $(grep -vx java commands); do\n"
                             "  gclab $command --help | options >offered\n"
                             "  cat \"$top/README.md\" \"$top\"/docs/*.md | sed ':a; /\\\\$/ { N; "
                             "s/\\\\\\n//; ba; }' |\n"
                             "    grep -o \"gclab $command [^\\`#|]*\" | sed 's/ -- .*//' | "
                             "options | tee -a used | comm -23 - offered\n"
                             "done; grep -x -e --sweep used",
                   0, "");
    cr_expect_str_eq(sandbox_output, "--sweep\n");
}
