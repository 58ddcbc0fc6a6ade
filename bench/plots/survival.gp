# The share of allocated bytes that lives to each age.
load 'defaults.gp'
load 'bytes_x.gp'
load 'begin.gp'
place(age) = age
stride = 1
do for [p = 1:panels] {
    load 'panel.gp'
    x_low = all_x_min / 1.3; x_high = all_x_max * 1.3
    load 'log_x.gp'
    load 'lines.gp'
}
load 'end.gp'
