tw_test(families)
