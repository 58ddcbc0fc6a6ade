# A distribution, with its tail stretched: each further nine takes the same room.
load 'defaults.gp'
load 'begin.gp'
place(percentile) = -log10(1 - percentile / 100.0)
stride = all_x_max > 99.9 ? 3 : all_x_max > 99 ? 2 : 1
array nines[6] = ['90', '99', '99.9', '99.99', '99.999', '99.9999']
do for [p = 1:panels] {
    load 'panel.gp'
    x_high = most(1, place(x_max[p])) * 1.03
    set xrange [0:x_high]
    set xtics ('0' 0)
    if ((panel_right - panel_left) / x_high > 60) { set xtics add ('50' place(50)) }
    set for [n = 1:6] xtics add (nines[n] n)
    y_low = y_min[p]; y_high = y_max[p]
    load 'log_y.gp'
    load 'lines.gp'
}
load 'end.gp'
