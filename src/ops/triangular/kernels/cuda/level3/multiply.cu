// TRMM in place, in one launch. The longest tasks go first. A task's flag counts the tasks below it that have
// read its rows of B; when all have, it overwrites them. They read in step with it, so that wait is short.
#include "cuda/level3/task.cuh"

// How far an element of a stage on the diagonal lies below it.
FUNCTION int depth_below(int i, int k, int first_column) {
  return BACKWARDS ? first_column + k - i : i - first_column - k;
}

// Puts zeros, and a unit diagonal, in place of what was fetched from the unused triangle.
FUNCTION void mask_stage(Value* tile, int first_column, bool unit) {
  for (int at = thread_index(); at < TILE_M * TILE_K; at += THREADS) {
    const int i = ATile::ALONG_K ? at / TILE_K : at % TILE_M, k = ATile::ALONG_K ? at % TILE_K : at / TILE_M;
    const int below = depth_below(i, k, first_column);
    if (below < 0 || (below == 0 && unit)) tile[ATile::offset(i, k)] = below == 0 ? ONE : ZERO;
  }
}

// Whether this thread's share of a stage of B holds an infinity or a NaN.
FUNCTION bool meets_non_finite(const Value* tile) {
  bool found = false;
#pragma unroll 1
  for (int at = thread_index(); at < BTile::RUN * BTile::LINES; at += THREADS) {
    const Real* parts = (const Real*)(tile + at / BTile::RUN * BTile::PITCH + at % BTile::RUN);
    found |= !isfinite(parts[0]) || !isfinite(parts[PARTS - 1]);
  }
  return found;
}

// The mask's zeros would turn such a value into NaN in rows that it must not reach, so this leaves them out.
FUNCTION void add_triangle_alone(Sums& sums, const Value* a, const Value* b, int first_column) {
#pragma unroll 1
  for (int k = 0; k < TILE_K; ++k) {
    sums.for_each([&](Accumulator& tile, int e, int i, int j) {
      if (depth_below(i, k, first_column) < 0) return;
      const Value term = times(a_value(a[ATile::offset(i, k)]), b[BTile::offset(j, k)]);
      UNROLL for (int part = 0; part < PARTS; ++part) tile.parts[part][e] += ((const Real*)&term)[part];
    });
  }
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
  int put_off = 0;  // the stages on the diagonal that the tensor cores must not have
#pragma unroll 1
  for (int stage = 0; stage < STAGES - 1; ++stage) fetch(stage);
  for (int stage = 0; stage < stages; ++stage) {
    await_copies<STAGES - 2>();
    sync_block();
    fetch(stage + STAGES - 1);
    if (stage >= above) {
      mask_stage(ring.a[stage % STAGES], task.stage_start(stage) - task.row, options & OPTION_UNIT);
      if (__syncthreads_or(meets_non_finite(ring.b[stage % STAGES]))) {
        put_off |= 1 << (stage - above);
        continue;
      }
    } else if (stage % HALVES == HALVES - 1 && thread_index() == 0) {
      atomicAdd(task.flags + stage / HALVES, 1);  // no fence: the rows have already arrived here
    }
    sums.add_stage(ring, stage);
  }
  // They are the last ones, so the ring still holds them.
  for (int stage = above; put_off != 0; ++stage, put_off /= 2) {
    if (put_off % 2 == 0) continue;
    add_triangle_alone(sums, ring.a[stage % STAGES], ring.b[stage % STAGES],
                       task.stage_start(stage) - task.row);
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
