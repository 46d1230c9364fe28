tw_test(level3)
