#include "traps.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static trap_handler *handle;
static struct sigaction former;
static size_t page_size;
// For each page, the number of the latest closing since which it has been opened for reading. If
// threads race on this, a read is at worst taken for a write.
static _Atomic uint32_t *readable_since, closings = 1;

static _Thread_local char *last_written;
static _Thread_local unsigned faults;

void traps_close_heap(void) {
    closings++;
    if (handle)
        mprotect(gc_heap.start, gc_range_size(gc_heap), PROT_NONE);
}

void traps_open_heap(void) {
    if (handle)
        mprotect(gc_heap.start, gc_range_size(gc_heap), PROT_READ | PROT_WRITE);
}

static _Atomic uint32_t *entry_of(const char *page) {
    return &readable_since[(uintptr_t)page / page_size];
}

static void open_page(char *page, bool for_writing) {
    *entry_of(page) = closings;
    mprotect(page, page_size, for_writing ? PROT_READ | PROT_WRITE : PROT_READ);
}

static void spring(char *address) {
    char *page = address - (uintptr_t)address % page_size;
    bool is_write = *entry_of(page) == closings;
    open_page(page, is_write);
    enum trap_outcome outcome =
        handle(address, (struct gc_range){page, page + page_size}, is_write);
    if (outcome == TRAP_CLOSE_ALL) {
        traps_close_heap();
        open_page(page, is_write);
    }
    if (!is_write)
        return;
    // Not every time, because one instruction may write to two pages.
    if (outcome == TRAP_KEEP_WATCHING && last_written && last_written != page && ++faults % 8)
        open_page(last_written, false);
    last_written = page;
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    (void)context;
    static _Thread_local bool is_handling;
    int saved_errno = errno;
    char *address = info->si_addr;
    if (!gc_range_has(gc_heap, address)) {
        // A real fault, which comes again.
        sigaction(signal, &former, NULL);
    } else if (gc_world_is_stopped()) {
        traps_open_heap();
    } else if (is_handling) {
        open_page(address - (uintptr_t)address % page_size, false);
    } else {
        is_handling = true;
        spring(address);
        is_handling = false;
    }
    errno = saved_errno;
}

bool traps_start(trap_handler *handler) {
    sigaction(SIGSEGV, NULL, &former);
#if defined __SANITIZE_THREAD__
    // It blocks all signals in a handler, and takes locks of its own around atomic accesses.
    return false;
#elif !defined __SANITIZE_ADDRESS__
    if (former.sa_handler != SIG_DFL)
        return false;
#endif
    page_size = sysconf(_SC_PAGESIZE);
    readable_since = gc_side_table_new(__builtin_ctzll(page_size), sizeof *readable_since);
    handle = handler;
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    return sigaction(SIGSEGV, &action, NULL) == 0;
}
