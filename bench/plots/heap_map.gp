# Two pictures of each run's heap. On the left, a panel's last layer says which of the layers before
# it each block belongs to. On the right is how full each block is.
load 'defaults.gp'
has_legend = 0
columns = 2
panel_height = panels == 2 ? 260 : panels > 12 ? 100 : 130
gap_above = 25; gap_below = 20
load 'begin.gp'
unset grid
# The pictures' columns and rows.
set x2range [-0.5:199.5]
set y2range [-0.5:127.5]
set border 15 front
do for [p = 1:panels] {
    load 'panel.gp'
    x_low = x_min[p]; x_high = x_low + or_one(x_max[p] - x_low)
    set xrange [x_low:x_high]
    set xtics step(x_high - x_low, 6.0)
    y_low = 0; y_high = y_max[p]
    load 'linear_y.gp'
    at_x = panel_right + 8; at_y = panel_top - 11; flush_right = 1
    load 'swatches.gp'
    shades = to_layer - from_layer
    if (p % 2 == 1) {
        stops = "0 'white'"
        do for [l = from_layer:to_layer - 1] {
            stops = stops . sprintf(", %d '%s'", l - from_layer + 1, colour_of(l))
        }
        evaluate 'set palette defined (' . stops . ')'
        set cbrange [0:shades]
    } else {
        evaluate "set palette defined (0 'white', 1 '" . colour_of(from_layer) . "')"
        set cbrange [0:100]
    }
    plot data index (to_layer - 1) matrix axes x2y2 with image
}
load 'end.gp'
