# Place panel p.
if (p > 1) { unset label; unset arrow; unset object }
panel_left = margin_left + cell_width * ((p - 1) % columns) + gap_left
panel_right = panel_left + cell_width - gap_left - gap_right
panel_top = margin_top + cell_height * ((p - 1) / columns) + gap_above
set lmargin at screen across(panel_left)
set rmargin at screen across(panel_right)
set tmargin at screen down(panel_top)
set bmargin at screen down(panel_top + panel_height)
room = floor((panel_right + gap_right - panel_left) / (1.12 * letter))
caption = strlen(subject[p]) > room ? subject[p][1:room - 1] . '…' : subject[p]
set label caption at screen across(panel_left), down(panel_top - 11) left font bold textcolor rgb ink
from_layer = first_layer[p]; to_layer = last_layer[p]
