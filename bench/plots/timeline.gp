# Each pause at its time, with the concurrent phases as bands behind them.
load 'defaults.gp'
load 'time_grid.gp'
key_height = 18
load 'begin.gp'
band_ink = '#e0e3e8'
array kind_name[4] = ['young', 'full', 'other pause', 'stall']
array kind_marker[4] = [7, 5, 9, 2]
array kind_size[4] = [0.6, 0.85, 0.8, 0.8]
do for [k = 1:4] {
    at_x = 12 + (sum [i = 1:k - 1] (34 + letter * strlen(kind_name[i])))
    set label kind_name[k] at screen across(at_x + 9), down(margin_top - 8) left textcolor rgb ink
    set label '' at screen across(at_x), down(margin_top - 8) \
        point pointtype kind_marker[k] pointsize kind_size[k] * dot linewidth 1.3 linecolor rgb ink
}
set object rectangle from screen across(350), down(margin_top - 14) to screen across(372), \
    down(margin_top - 2) noclip fillstyle solid noborder fillcolor rgb band_ink
set label 'concurrent phase' at screen across(378), down(margin_top - 8) left textcolor rgb ink
set grid noxtics
y_low = all_y_min; y_high = 1.2 * all_y_max
load 'log_y.gp'
do for [p = 1:panels] {
    load 'panel.gp'
    load 'time_x.gp'
    l = from_layer
    plot data index (l - 1) using ($4 == 0 ? $1 : NaN):(y_low):1:2:(y_low):(y_high) with boxxyerror \
            fillstyle solid border linewidth 0.4 linecolor rgb band_ink, \
        data index (l - 1) using ($4 > 0 && $4 < 4 ? $1 : NaN):(most($3, y_low)) with impulses \
            linewidth 0.7 linecolor rgb colour_of(l), \
        for [k = 1:4] data index (l - 1) using ($4 == k ? $1 : NaN):(most($3, y_low)) with points \
            pointtype kind_marker[k] pointsize kind_size[k] * dot linewidth 1.3 \
            linecolor rgb colour_of(l)
}
load 'end.gp'
