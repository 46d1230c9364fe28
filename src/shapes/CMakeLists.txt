tw_layer(shapes LINKS tw_problem)
