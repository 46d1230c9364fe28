tw_test(problem)
