// Each lane adds up x, y and 1 for the points of each centroid.
KERNEL(THREADS) assign_points(ARRAY(points), ARRAY(centroids), ARRAY(by_lane)) {
  Real sums[3 * CENTROIDS] = {0};
  FOR_EACH(i, POINTS) {
    const Real x = at(points, 2 * i), y = at(points, 2 * i + 1);
    Real least = 0;
    int nearest = 0;
    UNROLL for (int c = 0; c < CENTROIDS; ++c) {
      const Real dx = x - at(centroids, 2 * c), dy = y - at(centroids, 2 * c + 1), square = dx * dx + dy * dy;
      const bool nearer = c == 0 || square < least;
      nearest = nearer ? c : nearest;
      least = nearer ? square : least;
    }
    // Every sum takes part, so that all of them can stay in registers.
    UNROLL for (int c = 0; c < CENTROIDS; ++c) {
      const Real share = c == nearest;
      sums[3 * c] += share * x;
      sums[3 * c + 1] += share * y;
      sums[3 * c + 2] += share;
    }
  }
  UNROLL for (int i = 0; i < 3 * CENTROIDS; ++i) at(by_lane, lane_index() * 3 * CENTROIDS + i) = sums[i];
}

KERNEL(THREADS) move_centroids(ARRAY(sums), ARRAY(centroids)) {
  FOR_EACH(i, 2 * CENTROIDS) {
    const Real members = at(sums, i / 2 * 3 + 2);
    if (members > 0) at(centroids, i) = at(sums, i / 2 * 3 + i % 2) / members;
  }
}
