# A figure against the size of the heap.
load 'defaults.gp'
load 'begin.gp'
apart(l) = 0
joined(y) = y
do for [p = 1:panels] {
    load 'panel.gp'
    pad = 0.06 * or_one(x_max[p] - x_min[p])
    x_low = x_min[p] - pad; x_high = x_max[p] + pad
    set xrange [x_low:x_high]
    set xtics step(x_high - x_low, (panel_right - panel_left) / 38.0)
    load 'fitted_y.gp'
    load 'points.gp'
}
load 'end.gp'
