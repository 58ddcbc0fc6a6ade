#include "stats/interval.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdint.h>

static double half_width(double variance, double degrees_of_freedom) {
    if (!(variance > 0))
        return variance;
    return gsl_cdf_tdist_Pinv(0.975, degrees_of_freedom) * sqrt(variance);
}

struct estimate estimate_point(double value) {
    return (struct estimate){.value = value, .low = NAN, .high = NAN, .variance = NAN};
}

struct estimate estimate_mean(const double *samples, size_t count) {
    g_autofree double *known = g_new(double, count);
    size_t n = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(samples[i]))
            known[n++] = samples[i];
    struct estimate mean = estimate_point(n ? gsl_stats_mean(known, 1, n) : NAN);
    mean.count = n;
    if (n > 1) {
        mean.variance = gsl_stats_variance_m(known, 1, n, mean.value) / (double)n;
        mean.freedom = (double)n - 1;
        double half = half_width(mean.variance, mean.freedom);
        mean.low = mean.value - half;
        mean.high = mean.value + half;
    }
    return mean;
}

struct estimate estimate_log_mean(const double *samples, size_t count) {
    g_autofree double *logarithms = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        if (samples[i] <= 0)
            return estimate_mean(samples, count);
        logarithms[i] = log(samples[i]);
    }
    struct estimate mean = estimate_mean(logarithms, count);
    mean.value = exp(mean.value);
    mean.low = exp(mean.low);
    mean.high = exp(mean.high);
    mean.variance *= mean.value * mean.value;
    return mean;
}

struct estimate estimate_geomean(const struct estimate *const *tops,
                                 const struct estimate *const *bottoms, size_t count) {
    static const struct estimate one = {.value = 1, .freedom = 1, .count = SIZE_MAX};
    double sum = 0, variance = 0, satterthwaite = 0;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const struct estimate *pair[] = {tops[i], bottoms ? bottoms[i] : &one};
        if (!(pair[1]->value > 0 && pair[0]->value >= 0))
            return estimate_point(NAN);
        sum += log(pair[0]->value / pair[1]->value);
        fewest = MIN(fewest, MIN(pair[0]->count, pair[1]->count));
        for (int side = 0; side < 2 && pair[0] != pair[1]; side++) {
            // The variance of a mean's logarithm is its relative variance.
            double part = pair[side]->variance / (pair[side]->value * pair[side]->value);
            variance += part;
            satterthwaite += part * part / pair[side]->freedom;
        }
    }
    struct estimate mean = estimate_point(count ? exp(sum / (double)count) : NAN);
    mean.count = count ? fewest : 0;
    if (mean.count > 1 && isfinite(variance)) {
        mean.freedom = variance > 0 ? variance * variance / satterthwaite : 1;
        mean.variance = variance * pow(mean.value / (double)count, 2);
        double half = half_width(variance, mean.freedom) / (double)count;
        mean.low = mean.value * exp(-half);
        mean.high = mean.value * exp(half);
    }
    return mean;
}

struct estimate estimate_ratio(const struct estimate *top, const struct estimate *bottom) {
    return estimate_geomean(&top, &bottom, 1);
}

struct estimate estimate_scale(struct estimate estimate, double factor) {
    estimate.value *= factor;
    estimate.low *= factor;
    estimate.high *= factor;
    estimate.variance *= factor * factor;
    return estimate;
}

struct estimate estimate_within(struct estimate estimate, double least, double most) {
    if (estimate.low < least)
        estimate.low = fmin(least, estimate.value);
    if (estimate.high > most)
        estimate.high = fmax(most, estimate.value);
    return estimate;
}

bool estimate_is_significant(struct estimate ratio) {
    return ratio.low > 1 || ratio.high < 1;
}
