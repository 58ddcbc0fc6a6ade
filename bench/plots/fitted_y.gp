# Values far apart get a logarithmic axis, and others one that fits them.
unset logscale y
if (y_min[p] > 0 && y_max[p] > 12 * y_min[p]) {
    y_low = y_min[p]; y_high = y_max[p]
    load 'log_y.gp'
} else {
    pad = 0.06 * most(y_max[p] - y_min[p], 0.1 * or_one(y_max[p]))
    y_low = most(0, y_min[p] - pad); y_high = y_max[p] + pad
    load 'linear_y.gp'
}
