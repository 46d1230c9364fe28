tw_layer(system LINKS tw_problem)
