// Means, ratios and geometric means with 95% confidence intervals. A sample is one invocation.
#ifndef BENCH_INTERVAL_H
#define BENCH_INTERVAL_H

#include <stdbool.h>
#include <stddef.h>

// `low` and `high` are NAN where there are too few samples; all is NAN where there are none.
struct estimate {
    double value, low, high;
    double variance, freedom; // of `value`, and the degrees of freedom of that variance
    size_t count;
};

// A figure without an interval.
struct estimate estimate_point(double value);

// The mean, with Student's t interval. Samples that are NAN are left out.
struct estimate estimate_mean(const double *samples, size_t count);

// The same on the logarithms: a geometric mean. With a zero among the samples it is their mean.
struct estimate estimate_log_mean(const double *samples, size_t count);

// The geometric mean of tops[i] / bottoms[i], where each is an independent estimate. The
// interval is Welch's, on the logarithms. A pair that is one and the same estimate is exactly 1.
// With NULL for `bottoms` it is the geometric mean of the tops.
struct estimate estimate_geomean(const struct estimate *const *tops,
                                 const struct estimate *const *bottoms, size_t count);

struct estimate estimate_ratio(const struct estimate *top, const struct estimate *bottom);

// The same estimate in another unit.
struct estimate estimate_scale(struct estimate estimate, double factor);

// Cuts the interval off at bounds that the true value cannot pass.
struct estimate estimate_within(struct estimate estimate, double least, double most);

// Whether a ratio's interval leaves out 1.
bool estimate_is_significant(struct estimate ratio);

#endif
