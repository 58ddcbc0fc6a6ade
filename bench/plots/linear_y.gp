# A linear y axis from y_low to y_high.
set yrange [y_low:y_high]
set ytics step(y_high - y_low, most(2.5, panel_height / 32.0))
