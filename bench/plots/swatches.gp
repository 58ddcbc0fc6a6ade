# Name the shades of layers from_layer to to_layer in a row at at_y, from at_x or up to it.
entry(l) = name[series[l]] . (note[l] eq '' ? '' : ' ' . note[l])
entry_width(l) = entry(l) eq '' ? 0 : 28 + 0.88 * letter * strlen(entry(l))
if (flush_right) { at_x = at_x - (sum [l = from_layer:to_layer] entry_width(l)) }
do for [l = from_layer:to_layer] {
    if (entry(l) ne '') {
        set object rectangle from screen across(at_x), down(at_y - 5) to screen across(at_x + 10), \
            down(at_y + 5) noclip fillstyle solid noborder fillcolor rgb colour_of(l)
        set label entry(l) at screen across(at_x + 14), down(at_y) left font small textcolor rgb ink
    }
    at_x = at_x + entry_width(l)
}
