tw_layer(measure FOLDERS peers LINKS tw_runtime)
