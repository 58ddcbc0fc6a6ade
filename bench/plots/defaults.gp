# Sizes are in pixels of the SVG; the PDF has 96 to the inch.
reset
set encoding utf8
data = stem . '.dat'
width = 900
font_size = 12
letter = 0.6 * font_size
bold = sprintf('sans-serif Bold,%g', font_size)
small = sprintf('sans-serif,%g', font_size - 1)
ink = '#1c2128'
faint_ink = '#57606a'
grid_ink = '#e4e7eb'

least(a, b) = a < b ? a : b
most(a, b) = a > b ? a : b
# A round step that cuts a span into at most so many parts.
rounded(step, unit) = unit * (step <= unit ? 1 : step <= 2 * unit ? 2 : step <= 5 * unit ? 5 : 10)
step(span, parts) = rounded(span / parts, 10.0 ** floor(log10(span / parts)))
or_one(value) = value > 0 ? value : 1.0
plain(value) = sprintf(value >= 100 ? '%.0f' : '%.3g', value)
colour_of(layer) = colour[series[layer]]
pale(rgb) = '#88' . rgb[2:7]
floored(y) = y < y_low ? y_low : y

panels = |subject|
longest_name = 0
do for [s = 1:|name|] { longest_name = most(longest_name, strlen(name[s])) }
all_x_min = x_min[1]; all_x_max = x_max[1]; all_y_min = y_min[1]; all_y_max = y_max[1]
do for [p = 1:panels] {
    all_x_min = least(all_x_min, x_min[p]); all_x_max = most(all_x_max, x_max[p])
    all_y_min = least(all_y_min, y_min[p]); all_y_max = most(all_y_max, y_max[p])
}

# The grid of panels, and the room around each.
columns = panels == 4 || |name| > 8 ? least(panels, 2) : least(panels, 3)
panel_height = columns == 1 ? 300 : columns == 2 ? 220 : 165
margin_left = y_label eq '' ? 4 : 22
gap_left = 46; gap_right = 12; gap_above = 26; gap_below = 24
has_legend = |name| > 1
if (!has_legend) { dash[1] = 1 }
key_height = 0

set border 3 back linecolor rgb faint_ink linewidth 0.8
set tics nomirror out scale 0.5, 0.25 font small textcolor rgb faint_ink
set xtics offset 0, 0.3
set ytics offset 0.5, 0
set grid xtics ytics back linetype 1 linecolor rgb grid_ink linewidth 0.8
set errorbars 0.6
set pointintervalbox 0
set dashtype 2 (6, 3); set dashtype 3 (2.5, 2.5); set dashtype 4 (12, 3, 2, 3)
set dashtype 5 (18, 4); set dashtype 6 (10, 3, 2, 3, 2, 3)
set clip two
unset key
unset colorbox
