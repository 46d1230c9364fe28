typedef struct __attribute__((aligned(16))) {
  Real energy, x, y, z;
} Momentum;

KERNEL(THREADS) generate_momenta(ARRAY(polar), ARRAY(azimuth), ARRAY(energy), ARRAY(momenta)) {
  FOR_EACH(i, PARTICLES * EVENTS) {
    const Real cosine = 2 * at(polar, i) - 1, angle = (Real)6.283185307179586 * at(azimuth, i);
    const Real size = -log(at(energy, i)), across = size * sqrt(1 - cosine * cosine);
    const Momentum momentum = {size, across * sin(angle), across * cos(angle), size * cosine};
    matrix_at(Momentum, momenta, 0)[i] = momentum;
  }
}
