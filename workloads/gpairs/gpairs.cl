// An item is one point of the first set, against a stretch of the second.
KERNEL(THREADS)
count_pairs(ARRAY(first), ARRAY(second), ARRAY(first_weights), ARRAY(second_weights), ARRAY(squared_radii),
            ARRAY(by_lane)) {
  Real totals[RADII] = {0};
  FOR_EACH(item, POINTS * ((POINTS + STRETCH - 1) / STRETCH)) {
    const Index i = item % POINTS, start = item / POINTS * STRETCH;
    const Real x = at(first, 3 * i), y = at(first, 3 * i + 1), z = at(first, 3 * i + 2);
    Real limits[RADII], within[RADII] = {0};
    UNROLL for (int r = 0; r < RADII; ++r) limits[r] = at(squared_radii, r);
    for (Index j = start; j < start + STRETCH && j < POINTS; ++j) {
      const Real dx = x - at(second, 3 * j), dy = y - at(second, 3 * j + 1), dz = z - at(second, 3 * j + 2);
      const Real square = dx * dx + dy * dy + dz * dz, weight = at(second_weights, j);
      UNROLL for (int r = 0; r < RADII; ++r) within[r] += square <= limits[r] ? weight : 0;
    }
    UNROLL for (int r = 0; r < RADII; ++r) totals[r] += at(first_weights, i) * within[r];
  }
  UNROLL for (int r = 0; r < RADII; ++r) at(by_lane, lane_index() * RADII + r) = totals[r];
}
