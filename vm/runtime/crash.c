#include "runtime/crash.h"

#include <execinfo.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/call.h"

enum { MAX_REPORTED_FRAMES = 48 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static atomic_bool heap_started;

static void handle_fatal_signals(const struct sigaction *action) {
    for (size_t index = 0; index < sizeof fatal_signals / sizeof *fatal_signals; index++)
        sigaction(fatal_signals[index], action, NULL);
}

static void report_java_stack(const struct vm_thread *thread) {
    dprintf(STDERR_FILENO, "# Java stack:\n");
    const struct vm_frame *frame = vm_frame_newest(thread);
    for (int count = 0; frame && count < MAX_REPORTED_FRAMES; count++) {
        const struct vm_method *method = vm_frame_method(frame);
        int32_t bci = vm_frame_bci(frame);
        dprintf(STDERR_FILENO, "#   %s.%s%s", method->holder->name, method->name,
                method->descriptor);
        if (bci >= 0)
            dprintf(STDERR_FILENO, " line %d, bytecode %d", vm_method_line(method, bci), bci);
        dprintf(STDERR_FILENO, "\n");
        frame = vm_frame_older(frame);
    }
}

// The stacks may be damaged, so the safest parts come first and a second fault just ends it.
static _Noreturn void report_and_abort(const char *cause) {
    handle_fatal_signals(&(struct sigaction){.sa_handler = SIG_DFL});
    dprintf(STDERR_FILENO, "#\n# A fatal error has occurred in the gclab VM: %s\n", cause);
    if (heap_started) {
        struct gc_statistics statistics;
        gc_read_statistics(&statistics);
        dprintf(STDERR_FILENO, "# Collector: %s, phase: %s\n", statistics.collector,
                statistics.phase ? statistics.phase : "not collecting");
    }
    void *addresses[MAX_REPORTED_FRAMES];
    dprintf(STDERR_FILENO, "# C stack:\n");
    backtrace_symbols_fd(addresses, backtrace(addresses, MAX_REPORTED_FRAMES), STDERR_FILENO);
    if (vm_thread_current())
        report_java_stack(vm_thread_current());
    abort();
}

void vm_fatal(const char *format, ...) {
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    report_and_abort(cause);
}

static void on_fatal_signal(int number, siginfo_t *information, void *context) {
    (void)context;
    vm_fatal("SIG%s at address %p", sigabbrev_np(number), information->si_addr);
}

void vm_report_crashes(void) {
    heap_started = true;
    // AddressSanitizer's own report says more.
#ifndef __SANITIZE_ADDRESS__
    handle_fatal_signals(
        &(struct sigaction){.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK});
#else
    (void)on_fatal_signal;
#endif
}
