# Edit this, then redraw the plot in this folder with: gnuplot overview.gp
stem = "overview"
# The rest of this file runs once for each format.
if (!exists('output_format')) {
    do for [output_format in 'svg pdf png'] { load stem . '.gp' }
    undefine output_format
    exit
}

heading = "Geometric means over the experiment"
x_label = ""
y_label = ""

# The series.
array name[13] = ["markcompact", "refcount", "marksweep", "copying", "generational", "parallel", "cms", "g1", \
    "shenandoah", "immix", "lxr", "hotspot:serial", "hotspot:g1"]
array colour[13] = ["\043"."009e73", "\043"."d55e00", "\043"."cc79a7", "\043"."e69f00", "\043"."0072b2", "\043"."56b4e9", "\043"."882255", "\043"."332288", \
    "\043"."cc6677", "\043"."999933", "\043"."5f3c00", "\043"."222222", "\043"."aa4499"]
array marker[13] = [9, 11, 13, 5, 7, 6, 4, 8, \
    1, 12, 15, 2, 3]
array dash[13] = [5, 6, 4, 1, 1, 5, 4, 5, \
    1, 3, 4, 2, 2]

# The layers: one for each block of the data file.
array series[65] = [1, 2, 3, 4, 5, 6, 7, 8, \
    9, 10, 11, 12, 13, 1, 2, 3, \
    4, 5, 6, 7, 8, 9, 10, 11, \
    12, 13, 1, 2, 3, 4, 5, 6, \
    7, 8, 9, 10, 11, 12, 13, 1, \
    2, 3, 4, 5, 6, 7, 8, 9, \
    10, 11, 12, 13, 1, 2, 3, 4, \
    5, 6, 7, 8, 9, 10, 11, 12, \
    13]
array note[65] = ["0.230", "0.399", "0.245", "0.297", "0.231", "0.213", "0.271", "0.281", \
    "0.270", "0.208", "0.282", "0.364", "0.366", "0.131", "0.265", "0.148", \
    "0.194", "0.145", "0.154", "0.219", "0.234", "0.226", "0.131", "0.234", \
    "0.271", "0.388", "25.3", "82.1", "19.0", "61.8", "37.0", "23.4", \
    "46.3", "43.9", "1.25", "10.6", "33.1", "140", "100", "7.69", \
    "23.6", "5.03", "5.51", "10.4", "6.39", "5.94", "4.78", "0.202", \
    "3.19", "7.12", "29.8", "14.1", "99.6", "105", "99.9", "98.4", \
    "101", "101", "104", "104", "101", "102", "107", "115", \
    "117"]

# The panels: their layers, and the ranges of their data.
array subject[5] = ["Wall time (s)", "CPU time (s)", "Total pause (ms)", "Longest pause (ms)", "Peak RSS (MB)"]
array first_layer[5] = [1, 14, 27, 40, 53]
array last_layer[5] = [13, 26, 39, 52, 65]
array x_min[5] = [1.000000000000, 1.000000000000, 1.000000000000, 1.000000000000, 1.000000000000]
array x_max[5] = [13.00000000000, 13.00000000000, 13.00000000000, 13.00000000000, 13.00000000000]
array y_min[5] = [0.2020835715103, 0.1259661155220, 1.001732257574, 0.1555043396535, 97.76952777369]
array y_max[5] = [0.4048609713628, 0.4145766731132, 145.8433749987, 30.79320283296, 116.7035947292]

# A bar for each series, with its interval.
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
# Panels in which each series has a row, named on the left, with its layer's note on the right.
has_legend = 0
margin_left = 8 + letter * longest_name
columns = panels == 4 && margin_left < 150 ? 4 : least(panels, panels == 4 || margin_left > 220 ? 2 : 3)
columns = panels > 6 && panels % 4 == 0 && margin_left < 120 ? 4 : columns
columns = margin_left > 400 ? 1 : columns
# Fewer, if a panel's title would be cut short.
longest_subject = 0
do for [p = 1:panels] { longest_subject = most(longest_subject, strlen(subject[p])) }
fitting = floor((width - margin_left) / (1.12 * letter * longest_subject + 7))
columns = least(columns, most(fitting, 2))
panel_height = 4 + 18 * |name|
gap_left = 6; gap_right = 58
set yrange [|name| + 0.6:0.4]
unset ytics
set grid noytics
# Open the output, and write what the panels share: heading, legend and the axes' labels.
legend_width(count) = sum [i = 1:count] (64 + 0.95 * letter * strlen(name[i]))
one_row = legend_width(|name|) < width
legend_step = 58 + letter * longest_name
legend_columns = one_row ? |name| : floor((width - 8) / legend_step)
legend_rows = has_legend ? (|name| + legend_columns - 1) / legend_columns : 0
legend_columns = has_legend ? (|name| + legend_rows - 1) / legend_rows : 1
margin_top = (heading eq '' ? 0 : 28) + 19 * legend_rows + key_height
cell_width = (width - margin_left) / (1.0 * columns)
cell_height = gap_above + panel_height + gap_below
grid_height = cell_height * ((panels + columns - 1) / columns)
height = margin_top + grid_height + (x_label eq '' ? 4 : 22)
across(pixels) = pixels / (1.0 * width)
down(pixels) = 1 - pixels / (1.0 * height)

if (output_format eq 'svg') {
    set terminal svg size width, height dynamic noenhanced background 'white' \
        font sprintf('sans-serif,%g', font_size)
    dot = 0.72
}
if (output_format eq 'pdf') {
    set terminal pdfcairo size width / 96.0, height / 96.0 noenhanced linewidth 1.3 dashlength 1.8 \
        font sprintf('sans-serif,%g', font_size) fontscale 0.5625
    dot = 0.68
}
if (output_format eq 'png') {
    zoom = least(1.5, 16000.0 / height)
    set terminal pngcairo size zoom * width, zoom * height noenhanced linewidth zoom dashlength 1.8 \
        font sprintf('sans-serif,%g', font_size) fontscale 0.75 * zoom
    dot = 0.93 * zoom
}
set output stem . '.' . output_format
set multiplot

set label heading at screen across(4), down(13) left textcolor rgb ink \
    font sprintf('sans-serif Bold,%g', font_size + 2)
set label x_label at screen across((width + margin_left + gap_left - gap_right) / 2), \
    down(height - 12) center textcolor rgb ink
set label y_label at screen across(12), down(margin_top + grid_height / 2) center rotate by 90 \
    textcolor rgb ink
do for [s = 1:(has_legend ? |name| : 0)] {
    at_x = 6 + (one_row ? legend_width(s - 1) : legend_step * ((s - 1) % legend_columns))
    at_y = down(margin_top - 19 * (legend_rows - (s - 1) / legend_columns) + 10)
    set arrow from screen across(at_x), at_y to screen across(at_x + 42), at_y nohead \
        linecolor rgb colour[s] linewidth 1.5 dashtype dash[s]
    set label '' at screen across(at_x + 21), at_y front \
        point pointtype marker[s] pointsize 1.15 * dot linewidth 1.3 linecolor rgb colour[s]
    set label name[s] at screen across(at_x + 48), at_y left textcolor rgb ink
}
do for [p = 1:panels] {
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
    if ((p - 1) % columns == 0) {
        set for [s = 1:|name|] label name[s] at screen across(margin_left - 2), first s right textcolor rgb ink
    }
    # A note that is no number says why there is no figure.
    do for [l = from_layer:to_layer] {
        if (strstrt('0123456789', note[l][1:1]) > 0) {
            set label note[l] at screen across(panel_right + 6), first series[l] left \
                font small textcolor rgb ink
        } else {
            set label note[l] at screen across(panel_left + 5), first series[l] left front \
                font small textcolor rgb faint_ink
        }
    }
    x_high = 1.02 * or_one(y_max[p])
    set xrange [0:x_high]
    x_step = step(x_high, most(2.5, (panel_right - panel_left) / (x_high > 5000 ? 60.0 : 42.0)))
    set xtics x_step
    set format x (x_high < 1e4 ? '% h' : x_step < 1000.0 ** floor(log10(x_high) / 3) ? '%.1s%c' : '%.0s%c')
    plot for [l = from_layer:to_layer] data index (l - 1) using 2:1:(0):2:($1 - 0.36):($1 + 0.36) \
            with boxxyerror fillstyle solid noborder linecolor rgb colour_of(l), \
        for [l = from_layer:to_layer] data index (l - 1) using 3:1:($4 - $3):(0) with vectors nohead \
            linewidth 2.6 linecolor rgb 'white', \
        for [l = from_layer:to_layer] data index (l - 1) using ($3 == $3 ? $2 : NaN):1:3:4 with xerrorbars \
            pointtype 7 pointsize 0 linewidth 1 linecolor rgb ink
}
unset multiplot
unset output
