tw_test(cli LINKS tw_system)
add_dependencies(test_cli tilewright_cli tilewright_blas)
