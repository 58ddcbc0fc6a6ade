# A figure against the values of an option.
load 'defaults.gp'
load 'begin.gp'
x_low = 0.6; x_high = |category| + 0.4
set xrange [x_low:x_high]
set xtics 1 format ''
do for [p = 1:panels] {
    load 'panel.gp'
    skip = ceil(|category| * letter * (1 + strlen(category[|category|])) / (panel_right - panel_left))
    set for [c = 1:|category|:skip] label category[c] at first c, screen down(panel_top + panel_height + 13) \
        center font small textcolor rgb faint_ink
    load 'fitted_y.gp'
    load 'points.gp'
}
load 'end.gp'
