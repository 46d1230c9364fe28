tw_test(measure LINKS tw_measure)
