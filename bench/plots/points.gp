# Curves of a few points. Intervals are bars, set a little apart so that each can be seen.
apart(l) = (series[l] - (|name| + 1) / 2.0) * (x_high - x_low) * least(0.008, 0.05 / |name|)
plot for [l = from_layer:to_layer] data index (l - 1) using ($1 + apart(l)):2:3:4 with yerrorbars \
        pointtype -1 linewidth 0.6 linecolor rgb colour_of(l), \
    for [l = from_layer:to_layer] data index (l - 1) using ($1 + apart(l)):2 with linespoints \
        linewidth 1.5 dashtype dash[series[l]] pointtype marker[series[l]] pointsize dot \
        linecolor rgb colour_of(l)
