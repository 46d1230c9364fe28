KERNEL(THREADS) measure_lengths(ARRAY(points), ARRAY(lengths)) {
  FOR_EACH(i, POINTS) {
    const Real x = at(points, 3 * i), y = at(points, 3 * i + 1), z = at(points, 3 * i + 2);
    at(lengths, i) = sqrt(x * x + y * y + z * z);
  }
}
