tw_test(factorizations LINKS tw_measure GTest::gmock)
