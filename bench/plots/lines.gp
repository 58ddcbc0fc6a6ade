# Curves of many points. Intervals are bands, and the series take turns to show their markers.
clamp(y) = least(most(y, y_low), y_high)
shade = to_layer - from_layer < 6 ? 0.1 : 0.05
plot for [l = from_layer:to_layer] data index (l - 1) \
        using (place($1)):($3 == $3 ? clamp($3) : NaN):(clamp($4)) with filledcurves \
        fillstyle transparent solid shade noborder linecolor rgb colour_of(l), \
    for [l = from_layer:to_layer] data index (l - 1) using (place($1)):2 with lines \
        linewidth 1.5 dashtype dash[series[l]] linecolor rgb colour_of(l), \
    for [l = from_layer:to_layer] data index (l - 1) \
        using (place($1)):(int($0) % stride == series[l] % stride ? $2 : NaN) with points \
        pointtype marker[series[l]] pointsize dot linecolor rgb colour_of(l)
