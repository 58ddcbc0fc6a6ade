# The spaces stacked on each other. A panel's last layer is the whole heap, and its capacity.
load 'defaults.gp'
load 'time_grid.gp'
load 'begin.gp'
set grid noxtics
do for [p = 1:panels] {
    load 'panel.gp'
    load 'time_x.gp'
    y_low = 0; y_high = 1.06 * or_one(y_max[p] > all_y_max / 8 ? all_y_max : y_max[p])
    load 'linear_y.gp'
    at_x = panel_right + 8; at_y = panel_top - 11; flush_right = 1
    load 'swatches.gp'
    plot for [l = from_layer:to_layer - 1] data index (l - 1) using 1:2:3 with filledcurves \
            fillstyle solid noborder linecolor rgb colour_of(l), \
        data index (to_layer - 1) using 1:2 with lines linewidth 0.8 linecolor rgb colour_of(to_layer), \
        data index (to_layer - 1) using 1:3 with lines linewidth 0.8 dashtype 2 linecolor rgb faint_ink
}
load 'end.gp'
