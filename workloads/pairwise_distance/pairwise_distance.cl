// |p - q|^2 is the dot product of (p, |p|^2, 1) and (-2 q, 1, |q|^2). Zeros pad both to EXTENDED.
KERNEL(THREADS) extend_points(ARRAY(first), ARRAY(second), ARRAY(rows), ARRAY(columns)) {
  FOR_EACH(i, POINTS) {
    Real p[EXTENDED] = {0, 0, 0, 0, 1}, q[EXTENDED] = {0, 0, 0, 1, 0};
    for (int d = 0; d < 3; ++d) {
      const Real one = at(first, 3 * i + d), other = at(second, 3 * i + d);
      p[d] = one;
      p[3] += one * one;
      q[d] = -2 * other;
      q[4] += other * other;
    }
    for (int d = 0; d < EXTENDED; ++d) {
      at(rows, EXTENDED * i + d) = p[d];
      at(columns, EXTENDED * i + d) = q[d];
    }
  }
}

KERNEL(THREADS) take_roots(ARRAY(distances)) {
  FOR_EACH(i, POINTS * POINTS) at(distances, i) = sqrt(fmax(at(distances, i), (Real)0));
}
