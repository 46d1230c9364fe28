// TRMM in place, in one launch. The longest tasks go first. A task's flag counts the tasks below it that have
// read its rows of B; when all have, it overwrites them. They read in step with it, so that wait is short.
#include "cuda/level3/task.cuh"

// Puts zeros, and a unit diagonal, in place of what was fetched from the unused triangle.
FUNCTION void mask_stage(Value* tile, int first_column, bool unit) {
  for (int at = thread_index(); at < TILE_M * TILE_K; at += THREADS) {
    const int i = ATile::ALONG_K ? at / TILE_K : at % TILE_M, k = ATile::ALONG_K ? at % TILE_K : at / TILE_M;
    const int below = BACKWARDS ? first_column + k - i : i - first_column - k;
    if (below < 0 || (below == 0 && unit)) tile[ATile::offset(i, k)] = below == 0 ? ONE : ZERO;
  }
  sync_block();
}

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS) chain_multiply(CHAIN_PARAMETERS) {
  Ring& ring = *(Ring*)dynamic_shared;
  await_previous_kernel();
  const Task task = draw_task<true>(a, b, signals, order, count, batch);
  const int above = task.step * HALVES, stages = above + HALVES;
  const auto fetch = [&](int stage) {
    if (stage < stages) {
      task.fetch_a(ring, stage);
      task.fetch_b(ring, stage);
    }
    commit_copies();
  };

  Sums sums{};
#pragma unroll 1
  for (int stage = 0; stage < STAGES - 1; ++stage) fetch(stage);
  for (int stage = 0; stage < stages; ++stage) {
    await_copies<STAGES - 2>();
    sync_block();
    fetch(stage + STAGES - 1);
    if (stage >= above) {
      mask_stage(ring.a[stage % STAGES], task.stage_start(stage) - task.row, options & OPTION_UNIT);
    } else if (stage % HALVES == HALVES - 1 && thread_index() == 0) {
      atomicAdd(task.flags + stage / HALVES, 1);  // no fence: the rows have already arrived here
    }
    sums.add_stage(ring, stage);
  }

  const int readers = task.blocks - 1 - task.step;
  if (thread_index() == 0 && readers > 0) {
    while (load_acquire(task.flags + task.step) < readers) __nanosleep(100);
  }
  sync_block();
  const Value factor = scalar_of(alpha);
  sums.for_each([&](const Accumulator& tile, int e, int i, int j) {
    if (task.has(i, j)) task.b_at(i, j) = is_zero(factor) ? ZERO : scaled(factor, tile.value(e));
  });
}
