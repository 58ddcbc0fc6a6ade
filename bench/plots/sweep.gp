# A figure against the values of an option. Numbers lie where they belong and are joined by lines.
# Other values are categories, in each of which the series stand side by side.
load 'defaults.gp'
load 'begin.gp'
logarithmic = is_numeric && all_x_min > 0 && all_x_max >= 8 * all_x_min
if (logarithmic) {
    set logscale x
    pad = (all_x_max / all_x_min) ** 0.06
    x_low = all_x_min / pad; x_high = all_x_max * pad
} else {
    pad = is_numeric ? 0.06 * or_one(all_x_max - all_x_min) : 0.5
    x_low = all_x_min - pad; x_high = all_x_max + pad
}
share(x) = logarithmic ? log(x / x_low) / log(x_high / x_low) : (x - x_low) / (x_high - x_low)
apart(l) = is_numeric ? 0 : (series[l] - (|name| + 1) / 2.0) * least(0.1, 0.7 / |name|)
joined(y) = is_numeric ? y : NaN
set xrange [x_low:x_high]
do for [p = 1:panels] {
    load 'panel.gp'
    # A value that would run into the one before it gets a tic but no text.
    set xtics ()
    taken = -1e9
    do for [c = 1:|category|] {
        middle = share(category_at[c]) * (panel_right - panel_left)
        half = letter * (1 + strlen(category[c])) / 2
        set xtics add ('' category_at[c])
        if (middle - half >= taken && category_at[c] >= x_low && category_at[c] <= x_high) {
            set label category[c] at first category_at[c], screen down(panel_top + panel_height + 13) \
                center font small textcolor rgb faint_ink
            taken = middle + half
        }
    }
    load 'fitted_y.gp'
    load 'points.gp'
}
load 'end.gp'
