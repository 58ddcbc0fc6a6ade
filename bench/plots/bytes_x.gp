x_base = 2
x_tic(bytes) = bytes < 1024 ? plain(bytes) : bytes < 2.0**20 ? plain(bytes / 1024) . 'K' \
    : bytes < 2.0**30 ? plain(bytes / 2.0**20) . 'M' : plain(bytes / 2.0**30) . 'G'
y_low = 0; y_high = 104
set yrange [y_low:y_high]
set ytics 25
panel_height = columns == 1 ? 220 : 130
