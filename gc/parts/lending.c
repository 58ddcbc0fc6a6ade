#include <gclab/collector.h>
#include <gclab/lending.h>
#include <string.h>
#include <time.h>

enum { MOST_BORROWED = 512, NAP_NS = 20000 };

static void nap(struct gc_worker *worker) {
    if (worker->mutator)
        gc_enter_native(worker->mutator);
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    if (worker->mutator)
        gc_leave_native(worker->mutator);
}

// A worker takes at most half of the lender's items, rounded up. A few items may lead to much work,
// so some are left for the other workers.
bool gc_borrow(struct gc_lender *lender, struct gc_worker *worker) {
    GC_ASSERT(gc_stack_size(&worker->tasks) == 0);
    gc_stack_grow(&worker->tasks, MOST_BORROWED);
    pthread_mutex_lock(lender->lock);
    size_t count = gc_min((gc_stack_size(lender->items) + 1) / 2, MOST_BORROWED);
    if (count > 0) {
        lender->items->top -= count;
        worker->tasks.top =
            mempcpy(worker->tasks.top, lender->items->top, count * sizeof(uint64_t));
        lender->borrowers++;
    }
    bool has_work = lender->borrowers > 0;
    pthread_mutex_unlock(lender->lock);
    if (count == 0 && has_work)
        nap(worker);
    return has_work;
}

void gc_give_back_borrowed(struct gc_lender *lender, struct gc_worker *worker) {
    pthread_mutex_lock(lender->lock);
    gc_stack_move(&worker->tasks, lender->items);
    lender->borrowers--;
    pthread_mutex_unlock(lender->lock);
}
