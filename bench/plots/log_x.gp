# A logarithmic x axis from x_low to x_high, with tics at powers of x_base, named by x_tic().
set logscale x
set xrange [x_low:x_high]
powers = log(x_high / x_low) / log(x_base)
skip = ceil(powers * 44 / (panel_right - panel_left))
set xtics ()
do for [power = floor(log(x_low) / log(x_base)):ceil(log(x_high) / log(x_base))] {
    fine = x_base == 10 && (panel_right - panel_left) / powers > 170
    do for [digit in (fine ? '1 2 5' : power % skip == 0 ? '1' : '')] {
        tic = digit * (1.0 * x_base) ** power
        set xtics add (x_tic(tic) tic)
    }
}
