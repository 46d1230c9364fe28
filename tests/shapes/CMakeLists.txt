tw_test(shapes LINKS tw_shapes)
