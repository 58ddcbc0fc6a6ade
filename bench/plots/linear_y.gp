# A linear y axis from y_low to y_high.
set yrange [y_low:y_high]
set ytics step(y_high - y_low, most(4.5, panel_height / 30.0))
