# The share of objects in each class of sizes.
load 'defaults.gp'
load 'bytes_x.gp'
load 'begin.gp'
do for [p = 1:panels] {
    load 'panel.gp'
    x_low = all_x_min / 1.6; x_high = all_x_max * 1.6
    load 'log_x.gp'
    plot data index (from_layer - 1) using 1:2:($1 / 1.33):($1 * 1.33):(0):2 with boxxyerror \
        fillstyle solid linecolor rgb colour_of(from_layer)
}
load 'end.gp'
