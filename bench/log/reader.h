// What the readers of the three formats share: the runs read so far, and the log's clock.
#ifndef BENCH_READER_H
#define BENCH_READER_H

#include "log/order.h"
#include "log/scan.h"

// The time stamps of one line; NAN for those that it lacks.
struct stamp {
    double uptime, date, clock;
};

// How long the current run's arrays were when a pause began.
struct mark {
    const struct timeline *run;
    guint pauses, phases, spaces;
};

struct reader {
    GPtrArray *runs;
    struct timeline *run; // the last of them; NULL before the first GC line
    double now;           // the time of the latest line
    guint first_phase;    // phases and spaces from here on wait for their pause
    guint first_space;
    size_t past_runs, past_events, past_details; // before the last run
    struct order order;
    bool is_out_of_order;
    double disorder_time; // where that first showed
};

// The current run, begun if need be. Call it only for a line that is surely a GC log's.
struct timeline *reader_run(struct reader *reader);

struct timeline *reader_begin_run(struct reader *reader);
void reader_end_run(struct reader *reader);

// Sets `now`. A clock that jumps back begins another run.
void reader_set_clock(struct reader *reader, struct stamp stamp);

struct mark reader_mark(struct reader *reader);

// Takes back the pauses since a mark, because they lie inside the one about to be added. Returns
// whether one of them was a full collection.
bool reader_drop_nested(struct reader *reader, struct mark mark);

// Notes it if a pause cannot come next. `id` is its collection's number, or -1.
void reader_check_order(struct reader *reader, const struct span *pause, long id);

// Adds a pause, and gives it the phases and spaces that came since the one before.
void reader_add_pause(struct reader *reader, struct span *pause);

// Gives the last pause the phases and spaces that came after it.
void reader_attach_details(struct reader *reader);

// Forgets the phases and spaces that no pause has taken.
void reader_drop_details(struct reader *reader);

void reader_add_phase(struct reader *reader, const char *name, double duration);
void reader_add_space(struct reader *reader, const char *name, double before, double after);

// The last pause of the current run, or NULL.
struct span *reader_last_pause(const struct reader *reader);

// Names the run's collector after a word that only one collector prints, if it has no name yet.
void reader_infer_collector(struct reader *reader, struct text word);

#endif
