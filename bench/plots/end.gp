unset multiplot
unset output
