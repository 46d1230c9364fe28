// For kernels that only move data: the work-groups take turns at the segments of a batch's columns.
// Constant: THREADS.
#include "portable/qr/reflector.h"
#include "qr_layout.h"

typedef struct {
  Index entry, column, first_row;
} Segment;

FUNCTION Index segments_in(Index rows) { return (rows + QR_SEGMENT - 1) / QR_SEGMENT; }

FUNCTION Segment segment_at(Index index, Index rows, Index columns) {
  const Index column = index / segments_in(rows);
  const Segment segment = {column / columns, column % columns, index % segments_in(rows) * QR_SEGMENT};
  return segment;
}

#define FOR_SEGMENTS(index, rows, columns, batch) \
  for (Index index = block_index(); index < segments_in(rows) * (columns) * (batch); index += block_count())
#define FOR_SEGMENT_ROWS(i, segment, rows)                                                          \
  for (Index i = segment.first_row + thread_index(); i < min(segment.first_row + QR_SEGMENT, rows); \
       i += THREADS)
