// The subcommands that start workloads. Each takes its own name in argv[0] and returns an exit
// status.
#ifndef BENCH_RUN_COMMANDS_H
#define BENCH_RUN_COMMANDS_H

int run_command(int argc, char **argv);
int record_command(int argc, char **argv);
int minheap_command(int argc, char **argv);
int job_command(int argc, char **argv);

#endif
