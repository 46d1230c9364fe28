tw_test(qr LINKS tw_measure GTest::gmock)
