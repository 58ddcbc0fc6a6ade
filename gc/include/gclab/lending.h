// Sharing a stack of work among concurrent workers, so that a pause finds all of it there.
//
// A pause sees nothing of the tasks that such workers keep on their own stacks (workers.h). Here a
// worker instead borrows a few items for one step, and gives back what it has left or found before
// it polls again. That takes the lock twice in each step.
#ifndef GCLAB_LENDING_H
#define GCLAB_LENDING_H

#include <pthread.h>

#include "workers.h"

struct gc_lender {
    // The lock guards the rest.
    pthread_mutex_t *lock;
    struct gc_stack *items;
    unsigned borrowers;
};

// Moves some items to the worker's empty stack. If there are none but others may yet give some
// back, it waits a little, which is a safepoint, and the stack stays empty. Returns false once the
// work is done.
bool gc_borrow(struct gc_lender *lender, struct gc_worker *worker);
// After a gc_borrow that has brought items: empties the worker's stack again.
void gc_give_back_borrowed(struct gc_lender *lender, struct gc_worker *worker);

#endif
