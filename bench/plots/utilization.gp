# Mutator utilization against the length of the window.
load 'defaults.gp'
load 'begin.gp'
place(window) = window
stride = all_x_max > 1000 * all_x_min ? 4 : 2
x_base = 10
x_tic(ms) = ms < 999 ? plain(ms) . 'ms' : plain(ms / 1000) . 's'
y_low = -2; y_high = 102
set yrange [y_low:y_high]
set ytics 25
do for [p = 1:panels] {
    load 'panel.gp'
    x_low = x_min[p]; x_high = most(x_max[p], 10 * x_low)
    load 'log_x.gp'
    load 'lines.gp'
}
load 'end.gp'
