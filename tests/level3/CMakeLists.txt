tw_test(level3 LINKS tw_measure)
add_dependencies(test_level3 example_cholesky)
