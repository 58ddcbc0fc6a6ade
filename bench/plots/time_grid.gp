# A panel for each run. They share one time axis, unless that would squeeze some to nothing.
has_legend = 0
columns = panels > 6 ? 2 : 1
panel_height = panels == 1 ? 240 : panels < 4 ? 140 : 86
gap_above = 25; gap_below = 20
shares_time = 1
do for [p = 1:panels] {
    shares_time = shares_time && x_max[p] - x_min[p] > (all_x_max - all_x_min) / 8
}
