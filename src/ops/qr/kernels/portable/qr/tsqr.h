// The chunks of a tall matrix. `families/tsqr.cpp` has the method.
#include "portable/qr/tile.h"

typedef struct {
  Index entry, index;
  Index first_row;
  int rows;  // 0 for a team with no task
} Chunk;

// Chunks differ by at most a row, so none has fewer than n.
FUNCTION Chunk own_chunk(Index m, Index n, Index batch, Index chunks) {
  const Task task = task_among(chunks * batch);
  const Index index = task.index % chunks;
  const Index start = index * (m - n) / chunks, end = (index + 1) * (m - n) / chunks;
  const Chunk chunk = {task.index / chunks, index, n + start, task.is_real ? (int)(end - start) : 0};
  return chunk;
}

// The first chunk's team also moves the square at the top.
FUNCTION void copy_top(Chunk chunk, int n, GLOBAL const Value* from, Index from_ld, GLOBAL Value* to,
                       Index to_ld) {
  const int count = chunk.index == 0 && chunk.rows > 0 ? n * n : 0;
  for (int i = member_index(); i < count; i += TEAM)
    to[i % n + i / n * to_ld] = from[i % n + i / n * from_ld];
}
