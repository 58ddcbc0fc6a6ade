# A logarithmic y axis that holds y_low and y_high.
y_high = 1.25 * or_one(y_high)
y_low = least(most(y_low, y_high / 1e7) / 1.25, y_high / 4)
set logscale y
set yrange [y_low:y_high]
per_decade = panel_height / log10(y_high / y_low)
skip = ceil(18 / per_decade)
set ytics ()
do for [power = floor(log10(y_low)):ceil(log10(y_high))] {
    do for [digit in (per_decade > 200 ? '1 1.5 2 3 5 7' : per_decade > 60 ? '1 2 5' \
            : power % skip == 0 ? '1' : '')] {
        tic = digit * 10.0 ** power
        set ytics add (plain(tic) tic)
    }
}
