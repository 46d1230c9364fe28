tw_test(spectral LINKS tw_measure)
