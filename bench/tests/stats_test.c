// The expected intervals were worked out with SciPy's t distribution.
#include "stats/distribution.h"
#include "stats/interval.h"
#include "stats/utilization.h"

#include <criterion/criterion.h>
#include <math.h>

#define MEAN(...)                                                                                  \
    estimate_mean((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static void expect_estimate(struct estimate actual, double value, double low, double high) {
    cr_expect_float_eq(actual.value, value, 1e-7);
    cr_expect_float_eq(actual.low, low, 1e-7);
    cr_expect_float_eq(actual.high, high, 1e-7);
}

Test(interval, of_a_mean_is_students) {
    expect_estimate(MEAN(10.2, 9.8, 10.5, 10.1, 9.9), 10.1, 9.759956310, 10.440043690);
    expect_estimate(MEAN(1, NAN, 3), 2, 2 - 12.706204736, 2 + 12.706204736);
    expect_estimate(MEAN(4, 4, 4), 4, 4, 4);
    expect_estimate(estimate_log_mean((double[]){12.0, 12.9, 11.4, 12.5}, 4), 12.186990011,
                    11.19329321, 13.26890333);
}

Test(interval, takes_two_samples) {
    struct estimate lone = MEAN(3), other = MEAN(5);
    cr_expect(lone.value == 3 && isnan(lone.low) && isnan(lone.high));
    cr_expect_not(estimate_is_significant(estimate_ratio(&other, &lone)));
    cr_expect(isnan(estimate_mean(NULL, 0).value));
}

Test(interval, of_ratios_and_geometric_means_is_welchs) {
    struct estimate a = MEAN(10.2, 9.8, 10.5, 10.1, 9.9), b = MEAN(12.0, 12.9, 11.4, 12.5);
    struct estimate c = MEAN(3.1, 2.9, 3.3), d = MEAN(2.0, 2.2, 2.1, 1.9),
                    near_a = MEAN(10.4, 9.9, 10.3);
    expect_estimate(estimate_ratio(&b, &a), 1.207920792, 1.11586698, 1.30756861);
    expect_estimate(estimate_geomean((const struct estimate *[]){&b, &c},
                                     (const struct estimate *[]){&a, &d}, 2),
                    1.351522079, 1.26402058, 1.44508085);
    expect_estimate(estimate_geomean((const struct estimate *[]){&a, &c}, NULL, 2), 5.595533933,
                    5.20984367, 6.00977726);
    expect_estimate(estimate_ratio(&a, &a), 1, 1, 1);
    cr_expect(estimate_is_significant(estimate_ratio(&a, &b)));
    cr_expect_not(estimate_is_significant(estimate_ratio(&near_a, &a)));
}

Test(interval, of_a_ratio_carries_into_a_geometric_mean) {
    struct estimate a = MEAN(10.2, 9.8, 10.5, 10.1, 9.9), b = MEAN(12.0, 12.9, 11.4, 12.5);
    struct estimate c = MEAN(3.1, 2.9, 3.3), d = MEAN(2.0, 2.2, 2.1, 1.9);
    struct estimate first = estimate_ratio(&b, &a), second = estimate_ratio(&c, &d);
    expect_estimate(estimate_geomean((const struct estimate *[]){&first, &second}, NULL, 2),
                    1.351522079, 1.26402058, 1.44508085);
}

Test(interval, of_a_ratio_holds_the_truth_nineteen_times_in_twenty) {
    enum { TRIALS = 4000, SAMPLES = 5 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double samples[2][SAMPLES];
        for (int i = 0; i < 2 * SAMPLES; i++) {
            double normal =
                sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
            samples[i % 2][i / 2] = i % 2 ? 10 + 0.3 * normal : 15 + 1.2 * normal;
        }
        struct estimate top = estimate_mean(samples[0], SAMPLES),
                        bottom = estimate_mean(samples[1], SAMPLES);
        struct estimate ratio = estimate_ratio(&top, &bottom);
        held += ratio.low <= 1.5 && 1.5 <= ratio.high;
    }
    cr_expect_float_eq((double)held / TRIALS, 0.95, 0.012);
}

Test(percentile, is_by_nearest_rank) {
    struct distribution *values = distribution_new();
    cr_expect(isnan(distribution_percentile(values, 0.5)));
    // Enough values, each twice, for them to be counted and not just listed.
    for (int i = 0; i < 20000; i++)
        distribution_add(values, i * 7919 % 10000 + 1, 1);
    const double cases[][2] = {{0, 1},        {0.5, 5000},    {0.99, 9900},
                               {0.999, 9990}, {0.9999, 9999}, {1, 10000}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_eq(distribution_percentile(values, cases[i][0]), cases[i][1]);
    distribution_add(values, 0.5, 20000);
    cr_expect_eq(distribution_percentile(values, 0.5), 0.5);
    cr_expect_eq(distribution_percentile(values, 0.75), 5000);
    distribution_free(values);
}

// ---- Utilization

static struct timeline *run_of(double length) {
    struct timeline *run = timeline_new();
    run->timed = true;
    run->end = length;
    return run;
}

static void add_pause(struct timeline *run, double start, double duration) {
    g_array_append_val(
        run->pauses,
        ((struct span){.start = start, .duration = duration, .name = g_intern_string("Stall")}));
}

Test(utilization, of_two_pauses_dips_where_its_bound_does_not) {
    struct timeline *run = run_of(100);
    add_pause(run, 10, 10);
    add_pause(run, 30, 10);
    const double windows[] = {5, 10, 20, 25, 30, 100, 101};
    const double mmus[] = {0, 0, 0.5, 0.4, 1 / 3.0, 0.8},
                 bmus[] = {0, 0, 1 / 3.0, 1 / 3.0, 1 / 3.0, 0.8};
    double mmu[7], bmu[7];
    utilization_at(run, windows, 7, mmu, bmu);
    for (int i = 0; i < 6; i++) {
        cr_expect_float_eq(mmu[i], mmus[i], 1e-12);
        cr_expect_float_eq(bmu[i], bmus[i], 1e-12);
    }
    cr_expect(isnan(mmu[6]) && isnan(bmu[6]));
    // The bound knows of the window of 30, though nobody asked for it.
    utilization_at(run, &windows[2], 1, mmu, bmu);
    cr_expect_float_eq(bmu[0], 1 / 3.0, 1e-12);
    timeline_free(run);
}

enum { TICKS = 120 };

static double mmu_by_trying_all(const bool *stopped, int window) {
    int least = window;
    for (int start = 0; start + window <= TICKS; start++) {
        int running = 0;
        for (int tick = start; tick < start + window; tick++)
            running += !stopped[tick];
        least = MIN(least, running);
    }
    return (double)least / window;
}

Test(utilization, agrees_with_trying_every_window) {
    for (guint seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct timeline *run = run_of(TICKS);
        bool stopped[TICKS] = {0};
        int ticks_stopped = 0, longest = g_rand_int_range(random, 2, 9),
            rarity = g_rand_int_range(random, 2, 30);
        for (int tick = 0; tick < TICKS; tick++) {
            int duration = g_rand_int_range(random, 0, MIN(longest, TICKS - tick + 1));
            if (g_rand_int_range(random, 0, rarity) == 0) {
                add_pause(run, tick, duration);
                memset(stopped + tick, true, duration);
            }
            ticks_stopped += stopped[tick];
        }
        cr_assert_eq(timeline_paused(run, NULL), ticks_stopped, "seed %u", seed);
        double bound = 1, mmu, bmu;
        for (int window = TICKS; window > 0; window--) {
            double expected = mmu_by_trying_all(stopped, window);
            bound = MIN(bound, expected);
            utilization_at(run, &(double){window}, 1, &mmu, &bmu);
            cr_assert_float_eq(mmu, expected, 1e-9, "MMU(%d), seed %u", window, seed);
            cr_assert_float_eq(bmu, bound, 1e-9, "BMU(%d), seed %u", window, seed);
        }
        timeline_free(run);
    }
}
