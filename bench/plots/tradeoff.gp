# Throughput against the longest pause, with the intervals of both.
load 'defaults.gp'
load 'begin.gp'
x_base = 10
x_tic(ms) = plain(ms)
set errorbars 0
do for [p = 1:panels] {
    load 'panel.gp'
    x_low = x_min[p] / 1.7; x_high = x_max[p] * 1.7
    load 'log_x.gp'
    y_low = 0; y_high = 1.2 * or_one(y_max[p])
    load 'linear_y.gp'
    plot for [l = from_layer:to_layer] data index (l - 1) \
            using ($5 == $5 ? $1 : NaN):2:(most($5, x_low)):6:3:4 with xyerrorbars \
            pointtype 7 pointsize 0 linewidth 0.8 linecolor rgb pale(colour_of(l)), \
        for [l = from_layer:to_layer] data index (l - 1) using 1:2 with points \
            pointtype marker[series[l]] pointsize 1.3 * dot linewidth 1.4 linecolor rgb colour_of(l)
}
load 'end.gp'
