# A ratio for each series, with its interval. The marker is filled where that leaves out 1.
load 'defaults.gp'
load 'row_grid.gp'
load 'begin.gp'
reach = 1.04 * most(1.08, most(all_y_max, 1 / most(all_y_min, 0.01)))
set logscale x
set xrange [1 / reach:reach]
tic = reach > 11 ? 10 : reach > 4.4 ? 4 : reach > 2.2 ? 2 : reach > 1.35 ? 1.25 : 1.1
set xtics (sprintf('%.2g', 1.0 / tic) 1.0 / tic, '1' 1, plain(tic) tic)
unset mxtics
set border 1
do for [p = 1:panels] {
    load 'panel.gp'
    load 'row_labels.gp'
    set arrow from first 1, graph 0 to first 1, graph 1 nohead back linecolor rgb faint_ink
    plot for [l = from_layer:to_layer] data index (l - 1) using ($3 == $3 ? $2 : NaN):1:3:4 with xerrorbars \
            pointtype 7 pointsize 0 linewidth 1.3 linecolor rgb colour_of(l), \
        for [l = from_layer:to_layer] data index (l - 1) using 2:1 with points \
            pointtype 7 pointsize 1.25 * dot linecolor rgb colour_of(l), \
        for [l = from_layer:to_layer] data index (l - 1) \
            using (valid(3) && ($3 > 1 || $4 < 1) ? NaN : $2):1 \
            with points pointtype 7 pointsize 0.8 * dot linecolor rgb 'white'
}
load 'end.gp'
