tw_layer(bench LINKS tw_measure tw_shapes)
