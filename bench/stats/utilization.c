#include "stats/utilization.h"

#include <math.h>
#include <stdint.h>

enum { LOOKAHEAD = 4 };

// The pauses as disjoint stops; paused[i] is all the stopped time before stop i. A few stops at
// infinity end every search. The loops below run over millions of stops some hundred times, and
// are written so that their branches do not depend on the data.
struct stops {
    double *start, *end, *paused;
    size_t count;
    double run_end, longest;

    // For the window at hand: the stops at which it can begin, and for each of them the first stop
    // that ends after the window does.
    size_t beginnings;
    guint *reach;
    double *peak;
};

// Stalls of several threads overlap, and so may pauses whose stamps were rounded.
static struct stops stops_of(const struct timeline *run) {
    size_t room = run->pauses->len + LOOKAHEAD, count = 0;
    struct stops stops = {g_new(double, room),         g_new(double, room),
                          g_new(double, room),         .run_end = run->end,
                          .reach = g_new(guint, room), .peak = g_new(double, room)};
    stops.paused[0] = 0;
    ARRAY_EACH(struct span, pause, run->pauses) {
        double end = pause->start + pause->duration;
        if (count == 0 || pause->start > stops.end[count - 1]) {
            stops.start[count] = pause->start;
            stops.end[count++] = end;
        }
        stops.end[count - 1] = MAX(stops.end[count - 1], end);
        double length = stops.end[count - 1] - stops.start[count - 1];
        stops.paused[count] = stops.paused[count - 1] + length;
        stops.longest = MAX(stops.longest, length);
    }
    for (size_t i = count; i < count + LOOKAHEAD; i++)
        stops.start[i] = stops.end[i] = INFINITY;
    stops.count = count;
    return stops;
}

static void free_stops(struct stops *stops) {
    g_free(stops->start);
    g_free(stops->end);
    g_free(stops->paused);
    g_free(stops->reach);
    g_free(stops->peak);
}

// The first stop from `next` on that ends after a time.
static inline size_t reach_of(const struct stops *stops, size_t next, double time) {
    size_t passed;
    do {
        const double *end = stops->end + next;
        passed = (end[0] <= time) + (end[1] <= time) + (end[2] <= time) + (end[3] <= time);
        next += passed;
    } while (G_UNLIKELY(passed == LOOKAHEAD));
    return next;
}

static inline double paused_before(const struct stops *stops, size_t reach, double time) {
    return stops->paused[reach] + (time - MIN(stops->start[reach], time));
}

// A window loses no stopped time by sliding until it begins where a stop begins or ends where the
// run ends, so only those windows are tried.
static double most_paused(struct stops *stops, double window) {
    double last = stops->run_end - window;
    double most =
        stops->paused[stops->count] - paused_before(stops, reach_of(stops, 0, last), last);
    size_t first = 0;
    for (size_t reach = 0; stops->start[first] <= last; first++) {
        double end = stops->start[first] + window;
        stops->reach[first] = reach = reach_of(stops, reach, end);
        double paused = paused_before(stops, reach, end) - stops->paused[first];
        most = MAX(most, paused);
    }
    stops->beginnings = first;
    return most;
}

// Among the longer windows that run from a stop's beginning to a stop's end, finds the one whose
// stopped time exceeds `density` of its length by most, and returns its density.
static double denser_window(const struct stops *stops, double density) {
    double peak = stops->peak[stops->count] = -INFINITY, most = 0;
    size_t first = SIZE_MAX;
    for (size_t i = stops->count; i-- > 0;) {
        double level = stops->paused[i + 1] - density * stops->end[i];
        stops->peak[i] = peak = MAX(peak, level);
        if (i >= stops->beginnings)
            continue;
        double excess =
            stops->peak[stops->reach[i]] - (stops->paused[i] - density * stops->start[i]);
        if (G_UNLIKELY(excess > most)) {
            most = excess;
            first = i;
        }
    }
    if (first == SIZE_MAX)
        return density;
    size_t last = stops->reach[first];
    while (stops->peak[last + 1] == stops->peak[last])
        last++;
    return (stops->paused[last + 1] - stops->paused[first]) /
           (stops->end[last] - stops->start[first]);
}

// The densest window that is longer than it has to be has a stop at both ends. Dinkelbach's
// iteration finds it from any density that some window reaches, in a few passes.
static double densest(const struct stops *stops, double density) {
    double next = denser_window(stops, density);
    while (next > density + 1e-12) {
        density = next;
        next = denser_window(stops, density);
    }
    return density;
}

void utilization_at(const struct timeline *run, const double *windows, int count, double *mmu,
                    double *bmu) {
    struct stops stops = stops_of(run);
    double bound = 0;
    for (int i = count - 1; i >= 0; i--) {
        if (!run->timed || windows[i] > run->end - run->begin) {
            mmu[i] = bmu[i] = NAN;
        } else if (windows[i] <= stops.longest) {
            mmu[i] = bmu[i] = 0;
        } else {
            double density = most_paused(&stops, windows[i]) / windows[i];
            bound = densest(&stops, MAX(bound, density));
            mmu[i] = fmax(0, 1 - density);
            bmu[i] = fmax(0, 1 - bound);
        }
    }
    free_stops(&stops);
}

double utilization_window(int index) {
    return pow(10, (double)(index - UTILIZATION_10MS) / UTILIZATION_PER_DECADE - 2);
}

void utilization_curve(const struct timeline *run, struct utilization_curve *curve) {
    double windows[UTILIZATION_WINDOWS];
    for (int i = 0; i < UTILIZATION_WINDOWS; i++)
        windows[i] = utilization_window(i);
    utilization_at(run, windows, UTILIZATION_WINDOWS, curve->mmu, curve->bmu);
}
