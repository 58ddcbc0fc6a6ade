// What the VM says when it dies. vm_fatal, in thread.h, prints the same report.
#ifndef VM_RUNTIME_CRASH_H
#define VM_RUNTIME_CRASH_H

// From now on a fatal signal prints the collector, its phase, and the Java and C stacks.
void vm_report_crashes(void);

#endif
