tw_layer(shapes LINKS tw_problem PkgConfig::yaml)
