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
