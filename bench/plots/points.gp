# Curves of a few points, each with its interval. apart(l) moves layer l sideways, and joined(y) is
# NaN where no line is wanted.
plot for [l = from_layer:to_layer] data index (l - 1) \
        using ($1 + apart(l)):(floored($3)):(0):(least($4, y_high) - floored($3)) \
        with vectors nohead linewidth 0.8 linecolor rgb pale(colour_of(l)), \
    for [l = from_layer:to_layer] data index (l - 1) using ($1 + apart(l)):(joined($2)) with lines \
        linewidth 1.5 dashtype dash[series[l]] linecolor rgb colour_of(l), \
    for [l = from_layer:to_layer] data index (l - 1) using ($1 + apart(l)):2 with points \
        pointtype marker[series[l]] pointsize 1.15 * dot linewidth 1.3 linecolor rgb colour_of(l)
