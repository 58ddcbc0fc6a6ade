#include "report/inspection.h"

#include "draw/phrase.h"
#include "report/sample.h"

#include <math.h>

// ---- The heap map

// heap_map.gp knows the size of the picture.
enum { PICTURE_COLUMNS = 200, PICTURE_ROWS = 128, MOST_SPACES = 8 };

// The blocks that were ever part of a space: a heap reserves more addresses than it uses.
struct atlas {
    const struct heap_map *maps;
    guint map_count, block_count;
    guint blocks[HEAP_MAP_BLOCKS];
    GPtrArray *spaces;
};

static struct atlas atlas_of(const struct timeline *run) {
    struct atlas atlas = {.maps = (const struct heap_map *)(void *)run->heap_maps->data,
                          .map_count = run->heap_maps->len,
                          .spaces = g_ptr_array_new()};
    for (guint block = 0; block < HEAP_MAP_BLOCKS; block++) {
        bool used = false;
        ARRAY_EACH(const struct heap_map, map, run->heap_maps) {
            const char *space = map->space[block];
            used |= space != NULL;
            if (space && atlas.spaces->len < MOST_SPACES &&
                !g_ptr_array_find(atlas.spaces, space, NULL))
                g_ptr_array_add(atlas.spaces, (void *)space);
        }
        if (used)
            atlas.blocks[atlas.block_count++] = block;
    }
    return atlas;
}

// How full a row's blocks are, or the number of the space that its fullest block belongs to.
static double pixel_of(const struct atlas *atlas, const struct heap_map *map, guint row,
                       bool fill) {
    guint first = row * atlas->block_count / PICTURE_ROWS;
    guint end = MAX(first + 1, (row + 1) * atlas->block_count / PICTURE_ROWS);
    guint sum = 0, fullest = atlas->blocks[first], index;
    for (guint i = first; i < end; i++) {
        guint block = atlas->blocks[i];
        sum += map->fill[block];
        if (map->fill[block] > map->fill[fullest] || !map->space[fullest])
            fullest = block;
    }
    if (fill)
        return ceil((double)sum / (end - first));
    return g_ptr_array_find(atlas->spaces, map->space[fullest], &index) ? index + 1 : 0;
}

// A column shows the map that is nearest in time: between two pauses, first what the one left and
// then what the other found. The last map gets as much room as one gets on average.
static void add_picture(struct figure *figure, const struct atlas *atlas, bool fill) {
    double begin = atlas->maps[0].time, span = atlas->maps[atlas->map_count - 1].time - begin;
    span += span / MAX(atlas->map_count - 1, 1);
    figure_layer(figure, &(struct look){"", "#ffffff", 0, 1}, NULL);
    for (guint row = 0; row < PICTURE_ROWS; row++) {
        double pixels[PICTURE_COLUMNS];
        for (guint column = 0, map = 0; column < PICTURE_COLUMNS; column++) {
            double time = begin + span * (column + 0.5) / PICTURE_COLUMNS;
            while (map + 1 < atlas->map_count &&
                   atlas->maps[map + 1].time - time <= time - atlas->maps[map].time)
                map++;
            pixels[column] = pixel_of(atlas, &atlas->maps[map], row, fill);
        }
        figure_row(figure, pixels, PICTURE_COLUMNS);
    }
    figure_cover(figure, begin, 0);
    figure_cover(figure, begin + span,
                 atlas->block_count * atlas->maps->block_bytes / SAMPLE_MEGABYTE);
}

static void add_shade(struct figure *figure, struct look shade, double value) {
    figure_layer(figure, &shade, NULL);
    figure_row(figure, &value, 1);
}

struct figure *inspection_heap_map(const GArray *runs, const char *subject) {
    struct figure *figure = run_plots_begin(
        (struct figure_text){
            "heap_map", "heap-map", "Heap map", "Time (s)", "Address (MB)",
            "The heap as each pause left it, and from halfway to the next as that one found it: on "
            "the left the space that each block belongs to, "
            "on the right how full it is, from white for empty. Addresses that no space ever had "
            "are left out. Recording slows the program, so the times are not those of other plots.",
            "a block for each shade with its value, then a picture with a row for each address "
            "and a column for each time"},
        subject);
    ARRAY_EACH(const struct shown_run, shown, runs) {
        struct atlas atlas = atlas_of(shown->run);
        g_autoptr(GPtrArray) spaces = atlas.spaces;
        if (atlas.block_count == 0)
            continue;
        figure_panel(figure, shown->look.label);
        for (guint i = 0; i < spaces->len; i++)
            add_shade(
                figure,
                look_shade(&shown->look, phrase_shorten(spaces->pdata[i], 12), i, spaces->len),
                i + 1);
        add_picture(figure, &atlas, false);
        figure_panel(figure, "how full");
        add_shade(figure, look_shade(&shown->look, "100%", 0, 3), 100);
        add_picture(figure, &atlas, true);
    }
    return figure;
}

// ---- The lifetime profile

static void add_profile_points(struct figure *figure, const char *title, const GArray *points,
                               double whole) {
    struct look look = look_neutral("");
    figure_panel(figure, title);
    figure_layer(figure, &look, NULL);
    ARRAY_EACH(const struct point, point, points)
        if (point->x >= 1)
            figure_point(figure, point->x, estimate_point(100 * point->y / whole));
}

struct figure *inspection_survival(const GArray *runs) {
    struct figure *figure = figure_new((struct figure_text){
        "survival", "survival", "Survival by age", "Age (bytes allocated since birth)",
        "Still reachable (% of bytes)",
        .caption = "A curve that falls early and stays low suits a generational collector."});
    ARRAY_EACH(const struct shown_run, shown, runs)
        if (shown->run->profile)
            add_profile_points(figure, shown->look.label, shown->run->profile->survival, 1);
    return figure;
}

struct figure *inspection_sizes(const GArray *runs) {
    struct figure *figure = figure_new((struct figure_text){
        "sizes", "object-sizes", "Object sizes", "Size (bytes, up to)", "Objects (%)",
        .caption = "Each bar counts the objects of more than half its size and at most its size."});
    ARRAY_EACH(const struct shown_run, shown, runs) {
        const struct profile *profile = shown->run->profile;
        if (profile)
            add_profile_points(figure, shown->look.label, profile->sizes, profile->objects);
    }
    return figure;
}

static int most_allocated_first(const void *left, const void *right) {
    double a = ((const struct allocator *)left)->allocated;
    double b = ((const struct allocator *)right)->allocated;
    return (a < b) - (a > b);
}

static int most_survived_first(const void *left, const void *right) {
    double a = ((const struct allocator *)left)->survived;
    double b = ((const struct allocator *)right)->survived;
    return (a < b) - (a > b);
}

// Adds the few that allocate most, then the few of the rest that survive most, unless their bars
// would be too short to see.
static void add_leaders(GArray *leaders, GArray *all, const char *prefix) {
    enum { BY_ALLOCATION = 5, BY_SURVIVAL = 3 };
    g_autoptr(GArray) rest = g_array_copy(all);
    struct allocator sum = {0};
    ARRAY_EACH(const struct allocator, allocator, all) {
        sum.allocated += allocator->allocated;
        sum.survived += allocator->survived;
    }
    for (guint place = 0; place < BY_ALLOCATION + BY_SURVIVAL && rest->len > 0; place++) {
        if (place == 0 || place == BY_ALLOCATION)
            g_array_sort(rest, place ? most_survived_first : most_allocated_first);
        struct allocator leader = g_array_index(rest, struct allocator, 0);
        leader.name = phrase("%s%s", prefix, leader.name);
        if (leader.allocated > sum.allocated / 200 || leader.survived > sum.survived / 200)
            g_array_append_val(leaders, leader);
        g_array_remove_index(rest, 0);
    }
}

struct figure *inspection_allocators(const struct profile *profile, const char *subject) {
    struct figure *figure = run_plots_begin(
        (struct figure_text){
            "bars", "allocators", "Classes and allocation sites", "MB", "",
            "Estimated from a sample of the bytes allocated. Classes are dark "
            "and sites light. Survivors were still reachable at a later collection.",
            "row; MB; two unused columns"},
        subject);
    g_autoptr(GArray) leaders = g_array_new(FALSE, FALSE, sizeof(struct allocator));
    add_leaders(leaders, profile->types, "");
    guint classes = leaders->len;
    add_leaders(leaders, profile->sites, "at ");
    struct look neutral = look_neutral("");
    for (int survived = 0; survived < 2; survived++) {
        figure_panel(figure, survived ? "Survived" : "Allocated");
        for (guint i = 0; i < leaders->len; i++) {
            const struct allocator *leader = &g_array_index(leaders, struct allocator, i);
            struct look look = look_shade(&neutral, leader->name, i >= classes, 3);
            double megabytes = (survived ? leader->survived : leader->allocated) / SAMPLE_MEGABYTE;
            figure_bar(figure, &look, estimate_point(megabytes), NULL);
        }
    }
    return figure;
}
