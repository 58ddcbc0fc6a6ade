# A bar for each run, cut into the phases of its pauses.
load 'defaults.gp'
has_legend = 0
columns = 1
panel_height = 16
gap_left = 6; gap_above = 26; gap_below = 22
load 'begin.gp'
unset border
unset tics
unset grid
set xrange [0:or_one(all_x_max)]
set yrange [0:1]
do for [p = 1:panels] {
    load 'panel.gp'
    at_x = panel_left; at_y = panel_top + panel_height + 11; flush_right = 0
    load 'swatches.gp'
    plot for [l = from_layer:to_layer] data index (l - 1) using 1:(0.5):1:2:(0):(1) with boxxyerror \
        fillstyle solid noborder linecolor rgb colour_of(l)
}
load 'end.gp'
