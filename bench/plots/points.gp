# Curves of a few points. The series are set a little apart, so that each interval can be seen.
apart(l) = (series[l] - (|name| + 1) / 2.0) * (x_high - x_low) * least(0.008, 0.05 / |name|)
plot for [l = from_layer:to_layer] data index (l - 1) \
        using ($1 + apart(l)):(floored($3)):(0):(least($4, y_high) - floored($3)) \
        with vectors nohead linewidth 0.8 linecolor rgb pale(colour_of(l)), \
    for [l = from_layer:to_layer] data index (l - 1) using ($1 + apart(l)):2 with lines \
        linewidth 1.5 dashtype dash[series[l]] linecolor rgb colour_of(l), \
    for [l = from_layer:to_layer] data index (l - 1) using ($1 + apart(l)):2 with points \
        pointtype marker[series[l]] pointsize 1.15 * dot linewidth 1.3 linecolor rgb colour_of(l)
