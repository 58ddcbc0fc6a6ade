# The rest of this file runs once for each format.
if (!exists('output_format')) {
    do for [output_format in 'svg pdf png'] { load stem . '.gp' }
    undefine output_format
    exit
}
