# A bar for each category, cut into the series.
load 'defaults.gp'
has_legend = 0
key_height = 22
longest_row = 0
do for [c = 1:|category|] { longest_row = most(longest_row, strlen(category[c])) }
margin_left = 8 + letter * longest_row
columns = margin_left > 400 ? 1 : least(panels, panels == 4 || margin_left > 220 ? 2 : 3)
panel_height = 4 + 18 * |category|
gap_left = 6; gap_right = 24
load 'begin.gp'
at_x = 6
do for [s = 1:|name|] {
    set object rectangle from screen across(at_x), down(margin_top - 16) to \
        screen across(at_x + 12), down(margin_top - 4) noclip fillstyle solid noborder fillcolor rgb colour[s]
    set label name[s] at screen across(at_x + 17), down(margin_top - 10) left textcolor rgb ink
    at_x = at_x + 36 + letter * strlen(name[s])
}
set yrange [|category| + 0.6:0.4]
unset ytics
set grid noytics
do for [p = 1:panels] {
    load 'panel.gp'
    if ((p - 1) % columns == 0) {
        set for [c = 1:|category|] label category[c] at screen across(margin_left - 2), first c right \
            textcolor rgb ink
    }
    x_high = 1.02 * or_one(x_max[p])
    set xrange [0:x_high]
    set xtics step(x_high, most(2.5, (panel_right - panel_left) / 48.0))
    plot for [l = from_layer:to_layer] data index (l - 1) using 2:1:2:3:($1 - 0.36):($1 + 0.36) \
        with boxxyerror fillstyle solid noborder linecolor rgb colour_of(l)
}
load 'end.gp'
