# A logarithmic y axis that holds y_low and y_high.
y_high = 1.25 * or_one(y_high)
y_low = least(most(y_low, y_high / 1e7) / 1.25, y_high / 4)
set logscale y
set yrange [y_low:y_high]
decades = log10(y_high / y_low)
skip = ceil(decades * 18 / panel_height)
set ytics ()
do for [power = floor(log10(y_low)):ceil(log10(y_high))] {
    do for [digit in (panel_height / decades > 60 ? '1 2 5' : power % skip == 0 ? '1' : '')] {
        tic = digit * 10.0 ** power
        set ytics add (plain(tic) tic)
    }
}
