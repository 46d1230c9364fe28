tw_layer(tune LINKS tw_measure tw_shapes tw_system)
