KERNEL(THREADS) square_norms(ARRAY(training), ARRAY(norms)) {
  FOR_EACH(t, TRAINING) {
    Real sum = 0;
    for (int d = 0; d < FEATURES; ++d) sum += at(training, t * FEATURES + d) * at(training, t * FEATURES + d);
    at(norms, t) = sum;
  }
}

// |t|^2 - 2 q.t ranks the training points t as their distances from q do.
KERNEL(THREADS) vote(ARRAY(products), ARRAY(norms), ARRAY(labels), ARRAY(classes)) {
  FOR_EACH(q, CHUNK) {
    Real scores[NEIGHBOURS];
    int points[NEIGHBOURS] = {0};
    UNROLL for (int i = 0; i < NEIGHBOURS; ++i) scores[i] = as_float(0x7f800000u);
#pragma unroll 4
    for (int t = 0; t < TRAINING; ++t) {
      const Real score = at(norms, t) + at(products, THREADS == 1 ? q * TRAINING + t : (Index)t * CHUNK + q);
      if (score >= scores[NEIGHBOURS - 1]) continue;
      UNROLL for (int i = NEIGHBOURS - 1; i >= 0; --i) {
        const bool shifts = i > 0 && score < scores[i - 1];
        if (score >= scores[i]) continue;
        points[i] = shifts ? points[i - 1] : t;
        scores[i] = shifts ? scores[i - 1] : score;
      }
    }
    int winner = 0, most = 0;
    for (int label = 0; label < CLASSES; ++label) {
      int votes = 0;
      UNROLL for (int i = 0; i < NEIGHBOURS; ++i) votes += at(labels, points[i]) == label;
      winner = votes > most ? label : winner;
      most = max(votes, most);
    }
    at(classes, q) = winner;
  }
}
