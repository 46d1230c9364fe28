tw_layer(measure LINKS tw_runtime)
