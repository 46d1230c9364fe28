tw_test(opencl LINKS tw_measure GTest::gmock)
