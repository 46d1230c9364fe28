tw_test(bench LINKS tw_bench)
add_dependencies(test_bench tilewright_cli tilewright_workloads)
