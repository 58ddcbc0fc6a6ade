#include "stats/utilization.h"

#include <math.h>

// The pauses as disjoint stops. Stop i begins at start[i], and paused[i] is all the stopped time
// before it. A last stop of no length, at infinity, ends every search.
struct stops {
    double *start, *paused;
    size_t count;
    double begin, end, longest;
};

static double end_of(const struct stops *stops, size_t i) {
    return stops->start[i] + (stops->paused[i + 1] - stops->paused[i]);
}

// Stalls of several threads overlap, and so may pauses whose stamps were rounded.
static struct stops stops_of(const struct timeline *run) {
    struct stops stops = {.start = g_new(double, run->pauses->len + 2),
                          .paused = g_new(double, run->pauses->len + 2),
                          .begin = run->begin,
                          .end = run->end};
    double last_end = -INFINITY;
    stops.paused[0] = 0;
    ARRAY_EACH(struct span, pause, run->pauses) {
        double end = pause->start + pause->duration;
        if (pause->start > last_end) {
            stops.start[stops.count++] = pause->start;
            stops.paused[stops.count] = stops.paused[stops.count - 1] + pause->duration;
        } else if (end > last_end) {
            stops.paused[stops.count] += end - last_end;
        }
        last_end = MAX(last_end, end);
        stops.longest = MAX(stops.longest, last_end - stops.start[stops.count - 1]);
    }
    stops.start[stops.count] = INFINITY;
    stops.paused[stops.count + 1] = stops.paused[stops.count];
    return stops;
}

// The stopped time before `time`, where `next` is the first stop that begins after it.
static double paused_before(const struct stops *stops, size_t next, double time) {
    if (next == 0)
        return 0;
    double running = stops->paused[next - 1] + (time - stops->start[next - 1]);
    return MIN(running, stops->paused[next]);
}

// A window loses no stopped time by sliding until it begins where a stop begins or ends where the
// run ends, so only those windows are tried.
static double most_paused(const struct stops *stops, double window) {
    double most = 0;
    size_t first = 0, next = 0;
    for (; stops->start[first] + window <= stops->end; first++) {
        double end = stops->start[first] + window;
        while (stops->start[next] <= end)
            next++;
        double paused = paused_before(stops, next, end) - stops->paused[first];
        most = MAX(most, paused);
    }
    double at_end = stops->paused[stops->count] - paused_before(stops, first, stops->end - window);
    return MAX(most, at_end);
}

// Among the windows at least `window` long that run from a stop's beginning to a stop's end, finds
// the one whose stopped time exceeds `density` of its length by most, and returns its density.
static double denser_window(const struct stops *stops, double window, double density) {
    double least = INFINITY, best_excess = 0, best = density;
    size_t next = 0, least_at = 0;
    for (size_t last = 0; last < stops->count; last++) {
        double end = end_of(stops, last);
        for (; stops->start[next] <= end - window; next++) {
            double level = stops->paused[next] - density * stops->start[next];
            least_at = level < least ? next : least_at;
            least = MIN(level, least);
        }
        double excess = stops->paused[last + 1] - density * end - least;
        if (excess > best_excess) {
            best_excess = excess;
            best = (stops->paused[last + 1] - stops->paused[least_at]) /
                   (end - stops->start[least_at]);
        }
    }
    return best;
}

// The densest window that is longer than it has to be has a stop at both ends. Dinkelbach's
// iteration finds it from any density that some window reaches, in a few passes.
static double densest(const struct stops *stops, double window, double density) {
    for (double next; (next = denser_window(stops, window, density)) > density + 1e-12;)
        density = next;
    return density;
}

void utilization_at(const struct timeline *run, const double *windows, int count, double *mmu,
                    double *bmu) {
    struct stops stops = stops_of(run);
    double bound = 0;
    for (int i = count - 1; i >= 0; i--) {
        if (!run->timed || windows[i] > stops.end - stops.begin) {
            mmu[i] = bmu[i] = NAN;
        } else if (windows[i] <= stops.longest) {
            mmu[i] = bmu[i] = 0;
        } else {
            double density = most_paused(&stops, windows[i]) / windows[i];
            bound = densest(&stops, windows[i], MAX(bound, density));
            mmu[i] = fmax(0, 1 - density);
            bmu[i] = fmax(0, 1 - bound);
        }
    }
    g_free(stops.start);
    g_free(stops.paused);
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

double utilization_stopped(const struct timeline *run) {
    double stopped = 0, last_end = -INFINITY;
    ARRAY_EACH(struct span, pause, run->pauses) {
        double end = pause->start + pause->duration;
        stopped += pause->start >= last_end ? pause->duration : MAX(0, end - last_end);
        last_end = MAX(last_end, end);
    }
    return stopped;
}
