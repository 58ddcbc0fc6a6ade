// The subcommands that turn runs and logs into reports. Each takes its own name in argv[0] and
// returns an exit status.
#ifndef BENCH_REPORT_COMMANDS_H
#define BENCH_REPORT_COMMANDS_H

int report_command(int argc, char **argv);
int log_command(int argc, char **argv);

#endif
