tw_test(shapes LINKS tw_shapes)
add_dependencies(test_shapes tilewright_cli)
