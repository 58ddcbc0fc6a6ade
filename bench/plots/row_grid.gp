# Panels in which each series has a row, named on the left, with its layer's note on the right.
has_legend = 0
margin_left = 8 + letter * longest_name
columns = panels == 4 && margin_left < 150 ? 4 : least(panels, panels == 4 || margin_left > 220 ? 2 : 3)
columns = panels > 6 && panels % 4 == 0 && margin_left < 120 ? 4 : columns
columns = margin_left > 400 ? 1 : columns
panel_height = 4 + 18 * |name|
gap_left = 6; gap_right = 58
set yrange [|name| + 0.6:0.4]
unset ytics
set grid noytics
