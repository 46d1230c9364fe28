// Bit b of word w of point i says whether point 32 w + b is its neighbour.
#define word_of(adjacent, i, w) matrix_at(uint, adjacent, 0)[(w)*POINTS + (i)]

#ifndef __OPENCL_VERSION__
#define popcount __popc
#endif

KERNEL(THREADS) connect_points(ARRAY(points), ARRAY(adjacent)) {
  FOR_EACH(item, WORDS * POINTS) {
    const Index i = item % POINTS, w = item / POINTS;
    uint bits = 0;
    for (int b = 0; b < 32 && 32 * w + b < POINTS; ++b) {
      Real square = 0;
      UNROLL for (int d = 0; d < FEATURES; ++d) {
        const Real apart = at(points, i * FEATURES + d) - at(points, (32 * w + b) * FEATURES + d);
        square += apart * apart;
      }
      bits |= (uint)(square <= (Real)0.36) << b;
    }
    word_of(adjacent, i, w) = bits;
  }
}

// `cores` holds the name of each core point's cluster so far, and POINTS for any other point.
KERNEL(THREADS) find_cores(ARRAY(adjacent), ARRAY(cores)) {
  FOR_EACH(i, POINTS) {
    int neighbours = 0;
    for (int w = 0; w < WORDS; ++w) neighbours += popcount(word_of(adjacent, i, w));
    at(cores, i) = neighbours >= LEAST_NEIGHBOURS ? i : POINTS;
  }
}

KERNEL(THREADS) spread_names(ARRAY(adjacent), ARRAY(cores), ARRAY(clusters)) {
  FOR_EACH(i, POINTS) {
    Real least = POINTS;
    for (int w = 0; w < WORDS; ++w) {
      for (uint bits = word_of(adjacent, i, w); bits != 0; bits &= bits - 1)
        least = fmin(least, at(cores, 32 * w + popcount(~bits & (bits - 1))));
    }
    // A name is a core point, whose own cluster may have an earlier name by now.
    at(clusters, i) = least < POINTS ? at(cores, (Index)least) : -1;
  }
}

KERNEL(THREADS) adopt_names(ARRAY(clusters), ARRAY(cores), ARRAY(changed)) {
  FOR_EACH(i, POINTS) {
    if (at(cores, i) == POINTS || at(cores, i) == at(clusters, i)) continue;
    at(cores, i) = at(clusters, i);
    at(changed, 0) = 1;
  }
}
