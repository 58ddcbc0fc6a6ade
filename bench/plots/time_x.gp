x_low = shares_time ? all_x_min : x_min[p]
x_high = x_low + 1.005 * or_one((shares_time ? all_x_max : x_max[p]) - x_low)
set xrange [x_low:x_high]
set xtics step(x_high - x_low, (panel_right - panel_left) / 65.0) format '%.10g'
