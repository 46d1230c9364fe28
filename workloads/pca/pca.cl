KERNEL(THREADS) centre_rows(ARRAY(data), ARRAY(mean), ARRAY(centred)) {
  FOR_EACH(i, ROWS * FEATURES) at(centred, i) = at(data, i) - at(mean, (ulong)i % FEATURES);
}
