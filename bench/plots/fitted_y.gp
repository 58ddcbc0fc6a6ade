# The y axes fit their values, and are logarithmic if some panel has values far apart.
if (all_y_min > 0 && (sum [q = 1:panels] (y_max[q] > 12 * y_min[q])) > 0) {
    y_low = y_min[p]; y_high = y_max[p]
    load 'log_y.gp'
} else {
    pad = 0.06 * most(y_max[p] - y_min[p], 0.1 * or_one(y_max[p]))
    y_low = most(0, y_min[p] - pad); y_high = y_max[p] + pad
    load 'linear_y.gp'
}
