#include "report/run_plots.h"

#include "draw/phrase.h"
#include "report/sample.h"

#include <math.h>
#include <string.h>

enum { COLUMNS = 400, MOST_SPACES = 6, MOST_PHASES = 5 };

struct figure *run_plots_begin(struct figure_text text, const char *subject) {
    if (*subject) {
        text.name = phrase("%s %s", text.name, subject);
        text.heading = phrase("%s: %s", text.heading, subject);
    }
    return figure_new(text);
}

static int column_of(const struct timeline *run, double time) {
    double column = (time - run->begin) / (run->end - run->begin) * COLUMNS;
    return column > 0 ? (int)MIN(column, COLUMNS - 1) : 0;
}

// ---- Sums by name

struct share {
    const char *name;
    bool is_whole_pause; // Of a kind of pause for which the log gives no phases.
    double amount;
};

// A log may have any number of names, but no plot has room for them.
static void add_share(GArray *shares, const char *name, bool is_whole_pause, double amount) {
    ARRAY_EACH(struct share, share, shares)
        if (share->name == name && share->is_whole_pause == is_whole_pause) {
            share->amount += amount;
            return;
        }
    if (shares->len < 64)
        g_array_append_val(shares, ((struct share){name, is_whole_pause, amount}));
}

static int largest_first(const void *left, const void *right) {
    double a = ((const struct share *)left)->amount, b = ((const struct share *)right)->amount;
    return (a < b) - (a > b);
}

// ---- The time axis

struct axis {
    double seconds; // In one unit.
    const char *label;
};

static struct axis axis_for(const GArray *runs) {
    double longest = 0;
    bool timed = true;
    ARRAY_EACH(const struct shown_run, shown, runs) {
        longest = fmax(longest, shown->run->end - shown->run->begin);
        timed &= shown->run->timed || shown->run->pauses->len == 0;
    }
    struct axis axis = longest > 6 * 3600 ? (struct axis){3600, "Time (h)"}
                       : longest > 1800   ? (struct axis){60, "Time (min)"}
                                          : (struct axis){1, "Time (s)"};
    if (!timed)
        axis.label = phrase("%s; without time stamps, pauses are laid end to end", axis.label);
    return axis;
}

static void cover_run(struct figure *figure, const struct timeline *run, struct axis axis) {
    figure_cover(figure, fmax(run->begin, 0) / axis.seconds, NAN);
    figure_cover(figure, run->end / axis.seconds, NAN);
}

// ---- Pauses

// timeline.gp knows these numbers.
enum mark_kind { MARK_BAND, MARK_YOUNG, MARK_FULL, MARK_OTHER, MARK_STALL, MARK_KINDS };

static enum mark_kind kind_of(const char *name) {
    return strstr(name, "Young") || strstr(name, "Minor")        ? MARK_YOUNG
           : strstr(name, "Full") || strstr(name, "Degenerated") ? MARK_FULL
           : strstr(name, "Stall")                               ? MARK_STALL
                                                                 : MARK_OTHER;
}

static void add_mark(struct figure *figure, double start, double end, enum mark_kind kind,
                     struct axis axis) {
    double milliseconds = kind == MARK_BAND ? NAN : 1e3 * (end - start);
    figure_row(figure, (double[]){start / axis.seconds, end / axis.seconds, milliseconds, kind}, 4);
    figure_cover(figure, NAN, milliseconds > 0 ? milliseconds : NAN);
}

static void add_bands(struct figure *figure, const struct timeline *run, struct axis axis) {
    double start = NAN, end = NAN, gap = (run->end - run->begin) / (2 * COLUMNS);
    ARRAY_EACH(const struct span, phase, run->concurrent) {
        if (phase->start > end + gap)
            add_mark(figure, start, end, MARK_BAND, axis);
        if (!(phase->start <= end + gap))
            start = phase->start;
        end = fmax(end, phase->start + phase->duration);
    }
    if (!isnan(start))
        add_mark(figure, start, end, MARK_BAND, axis);
}

static void keep_longer(const struct span **longest, const struct span *span) {
    if (!*longest || span->duration > (*longest)->duration)
        *longest = span;
}

static void add_pauses(struct figure *figure, const struct timeline *run, struct axis axis) {
    const struct span *longest[COLUMNS][MARK_KINDS] = {0};
    const char *name = NULL;
    enum mark_kind kind = MARK_OTHER;
    ARRAY_EACH(const struct span, pause, run->pauses) {
        if (pause->name != name) {
            name = pause->name;
            kind = kind_of(name);
        }
        keep_longer(&longest[column_of(run, pause->start)][kind], pause);
    }
    ARRAY_EACH(const struct span, stall, run->stalls)
        keep_longer(&longest[column_of(run, stall->start)][MARK_STALL], stall);
    for (int column = 0; column < COLUMNS; column++)
        for (kind = MARK_YOUNG; kind < MARK_KINDS; kind++) {
            const struct span *span = longest[column][kind];
            if (span)
                add_mark(figure, span->start, span->start + span->duration, kind, axis);
        }
}

struct figure *run_plots_timeline(const GArray *runs, const char *subject) {
    struct axis axis = axis_for(runs);
    struct figure *figure = run_plots_begin(
        (struct figure_text){
            "timeline", "timeline", "Pauses over time", axis.label, "Pause (ms)",
            "Where several pauses of a kind fall on one spot, the longest is shown.",
            phrase("start and end, as %s; duration (ms); kind (0 concurrent, 1 "
                   "young, 2 full, 3 other, 4 stall)",
                   axis.label)},
        subject);
    ARRAY_EACH(const struct shown_run, shown, runs) {
        const struct timeline *run = shown->run;
        if (run->pauses->len + run->concurrent->len + run->stalls->len == 0)
            continue;
        figure_panel(figure, shown->look.label);
        figure_layer(figure, &shown->look, NULL);
        add_bands(figure, run, axis);
        add_pauses(figure, run, axis);
        cover_run(figure, run, axis);
    }
    return figure;
}

// ---- Occupancy

// The heap just before or just after a collection.
struct level {
    double time, used, capacity;
    const struct span *pause; // NULL for a concurrent cycle.
    bool after;
};

static void note_levels(struct level (*columns)[2], const struct timeline *run, const GArray *spans,
                        bool are_pauses) {
    ARRAY_EACH(const struct span, span, spans) {
        if (isnan(span->used_before + span->used_after))
            continue;
        double end = span->start + span->duration;
        const struct span *pause = are_pauses ? span : NULL;
        struct level *high = &columns[column_of(run, span->start)][0];
        struct level *low = &columns[column_of(run, end)][1];
        if (!(span->used_before <= high->used))
            *high = (struct level){span->start, span->used_before, span->capacity, pause, false};
        if (!(span->used_after >= low->used))
            *low = (struct level){end, span->used_after, span->capacity, pause, true};
    }
}

static GArray *levels_of(const struct timeline *run) {
    struct level columns[COLUMNS][2];
    for (int i = 0; i < 2 * COLUMNS; i++)
        columns[i / 2][i % 2] = (struct level){.used = NAN};
    note_levels(columns, run, run->pauses, true);
    note_levels(columns, run, run->cycles, false);
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(struct level));
    for (int column = 0; column < COLUMNS; column++) {
        int first = columns[column][1].time < columns[column][0].time;
        for (int i = 0; i < 2; i++)
            if (!isnan(columns[column][first ^ i].used))
                g_array_append_val(levels, columns[column][first ^ i]);
    }
    return levels;
}

// The twin spaces of a copying collector, such as survivor0 and survivor1, are drawn as one.
static const char *family_of(const char *space) {
    size_t length = strlen(space);
    return length > 1 && g_ascii_isdigit(space[length - 1]) ? names_intern(space, length - 1)
                                                            : space;
}

// The spaces that keep most go first, at the bottom, where their slow growth can be seen.
static GPtrArray *space_names(const struct timeline *run) {
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(struct share));
    ARRAY_EACH(const struct space_use, space, run->spaces)
        if (space->before + space->after > 0)
            add_share(kept, space->name, false, space->after);
    g_array_sort(kept, largest_first);
    GPtrArray *names = g_ptr_array_new();
    ARRAY_EACH(const struct share, share, kept)
        if (names->len < MOST_SPACES && !g_ptr_array_find(names, family_of(share->name), NULL))
            g_ptr_array_add(names, (void *)family_of(share->name));
    return names;
}

// Writes the use of each named space at a level, and returns whether the log gives any.
static bool spaces_at(const struct timeline *run, const struct level *level, GPtrArray *names,
                      guint *cursor, double *bytes) {
    const struct space_use *spaces = (const struct space_use *)(void *)run->spaces->data;
    bool found = false;
    while (level->pause && *cursor < run->spaces->len &&
           spaces[*cursor].pause_start < level->pause->start)
        ++*cursor;
    for (guint i = *cursor, index;
         level->pause && i < run->spaces->len && spaces[i].pause_start == level->pause->start; i++)
        if (g_ptr_array_find(names, family_of(spaces[i].name), &index)) {
            bytes[index] += level->after ? spaces[i].after : spaces[i].before;
            found = true;
        }
    return found;
}

static void add_spaces(struct figure *figure, const struct shown_run *shown, GArray *levels,
                       struct axis axis) {
    g_autoptr(GPtrArray) names = space_names(shown->run);
    if (names->len == 0) {
        struct look shade = look_shade(&shown->look, "", 1, 2);
        figure_layer(figure, &shade, NULL);
        ARRAY_EACH(const struct level, level, levels)
            figure_row(figure,
                       (double[]){level->time / axis.seconds, level->used / SAMPLE_MEGABYTE, 0}, 3);
    }
    for (guint index = 0; index < names->len; index++) {
        guint cursor = 0;
        struct look shade =
            look_shade(&shown->look, phrase_shorten(names->pdata[index], 16), index, names->len);
        figure_layer(figure, &shade, NULL);
        ARRAY_EACH(const struct level, level, levels) {
            double bytes[MOST_SPACES] = {0}, below = 0;
            if (!spaces_at(shown->run, level, names, &cursor, bytes))
                continue;
            for (guint i = 0; i < index; i++)
                below += bytes[i] / SAMPLE_MEGABYTE;
            double top = below + bytes[index] / SAMPLE_MEGABYTE;
            figure_row(figure, (double[]){level->time / axis.seconds, top, below}, 3);
            figure_cover(figure, NAN, top);
        }
    }
}

struct figure *run_plots_occupancy(const GArray *runs, const char *subject) {
    struct axis axis = axis_for(runs);
    struct figure *figure = run_plots_begin(
        (struct figure_text){"occupancy", "occupancy", "Heap occupancy over time", axis.label,
                             "Heap in use (MB)",
                             "Measured before and after each collection. The shades are the "
                             "spaces, and the dashed line is the heap's capacity.",
                             phrase("%s; a space's top and bottom in the stack (MB), or in a "
                                    "panel's last block the whole heap's use and capacity (MB)",
                                    axis.label)},
        subject);
    ARRAY_EACH(const struct shown_run, shown, runs) {
        g_autoptr(GArray) levels = levels_of(shown->run);
        if (levels->len == 0)
            continue;
        figure_panel(figure, shown->look.label);
        add_spaces(figure, shown, levels, axis);
        figure_layer(figure, &(struct look){"", shown->look.colour, 0, 1}, NULL);
        ARRAY_EACH(const struct level, level, levels) {
            double used = level->used / SAMPLE_MEGABYTE;
            double capacity =
                (isnan(level->capacity) ? shown->run->heap_max : level->capacity) / SAMPLE_MEGABYTE;
            figure_row(figure, (double[]){level->time / axis.seconds, used, capacity}, 3);
            figure_cover(figure, NAN, capacity < 4 * used ? fmax(used, capacity) : used);
        }
        cover_run(figure, shown->run, axis);
    }
    return figure;
}

// ---- Phases

static GArray *shares_of(const struct timeline *run) {
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct share));
    const struct phase *phases = (const struct phase *)(void *)run->phases->data;
    guint next = 0, count = run->phases->len;
    // Stalls overlap, so they get the part of the total in which the world is not stopped.
    double stalled = timeline_paused(run, NULL);
    ARRAY_EACH(const struct span, pause, run->pauses) {
        if (timeline_is_stall(pause))
            continue;
        stalled -= pause->duration;
        while (next < count && phases[next].pause_start < pause->start)
            next++;
        if (next == count || phases[next].pause_start > pause->start)
            add_share(shares, pause->name, true, pause->duration);
        // Phases that overlap or were rounded up get no more than their pause has left.
        for (double left = pause->duration;
             next < count && phases[next].pause_start == pause->start; next++) {
            add_share(shares, phases[next].name, false, fmin(phases[next].duration, left));
            left -= fmin(phases[next].duration, left);
        }
    }
    add_share(shares, names_word("Stall"), true, fmax(0, stalled));
    g_array_sort(shares, largest_first);
    return shares;
}

static void add_phases(struct figure *figure, const struct shown_run *shown, double total) {
    g_autoptr(GArray) shares = shares_of(shown->run);
    guint named = 0;
    double start = 0, rest = total;
    for (; named < MIN(shares->len, MOST_PHASES - 1); named++) {
        double seconds = g_array_index(shares, struct share, named).amount;
        if (seconds < total / 100)
            break;
        rest -= seconds;
    }
    guint parts = named + (rest >= total / 200);
    for (guint i = 0; i < parts; i++) {
        struct share share = i < named ? g_array_index(shares, struct share, i)
                                       : (struct share){"the rest", false, rest};
        const char *name = phrase("%s%s", share.name, share.is_whole_pause ? " pauses" : "");
        struct look shade = look_shade(&shown->look, phrase_shorten(name, 28), i, parts);
        figure_layer(figure, &shade, phrase("%.0f%%", 100 * share.amount / total));
        figure_row(figure, (double[]){1e3 * start, 1e3 * (start + share.amount)}, 2);
        start += share.amount;
    }
    figure_cover(figure, 1e3 * total, NAN);
}

struct figure *run_plots_phases(const GArray *runs, const char *subject) {
    struct figure *figure = run_plots_begin(
        (struct figure_text){"phases", "phases", "Where the pause time goes", "", "",
                             "The length of a bar is the run's total pause. Pauses whose phases "
                             "were not logged count whole, by their kind.",
                             "where the phase's part of the bar begins and ends (ms)"},
        subject);
    ARRAY_EACH(const struct shown_run, shown, runs) {
        double total = timeline_paused(shown->run, NULL);
        if (!(total > 0))
            continue;
        figure_panel(figure, phrase("%s: %s ms", phrase_shorten(shown->look.label, 34),
                                    phrase_number(1e3 * total)));
        add_phases(figure, shown, total);
    }
    return figure;
}
