// Starting the listeners, and keeping their reports apart.
#include "core.h"

bool core_observes_allocations, core_observes_stores;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool ended;

bool core_start_listeners(const struct gc_start_event *event, struct gc_error *error) {
    for (size_t i = 0, count = 0; core_listener_at(i); i++) {
        const struct gc_listener *listener = core_listener_at(i);
        bool wanted = !listener->start;
        if (listener->start && !listener->start(event, &wanted, error))
            return false;
        if (!wanted)
            continue;
        core_listeners[count++] = listener;
        core_observes_allocations |= listener->allocated != NULL;
        core_observes_stores |= listener->stored != NULL;
    }
    return true;
}

bool core_lock_reports(void) {
    pthread_mutex_lock(&lock);
    if (!ended)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

void core_unlock_reports(void) {
    pthread_mutex_unlock(&lock);
}

void core_end_reports(const struct gc_end_event *event) {
    if (!core_lock_reports())
        return;
    ended = true;
    TELL_LISTENERS(end, event);
    core_unlock_reports();
}
