# Curves of many points. The series take turns to show a marker, with its interval.
marked(l, y) = int(column(0)) % stride == series[l] % stride ? y : NaN
plot for [l = from_layer:to_layer] data index (l - 1) \
        using (place($1)):(marked(l, floored($3))):(0):(least($4, y_high) - floored($3)) \
        with vectors nohead linewidth 0.8 linecolor rgb pale(colour_of(l)), \
    for [l = from_layer:to_layer] data index (l - 1) using (place($1)):2 with lines \
        linewidth 1.5 dashtype dash[series[l]] linecolor rgb colour_of(l), \
    for [l = from_layer:to_layer] data index (l - 1) using (place($1)):(marked(l, $2)) with points \
        pointtype marker[series[l]] pointsize 1.15 * dot linewidth 1.3 linecolor rgb colour_of(l)
