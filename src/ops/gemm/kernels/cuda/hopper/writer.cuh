// From a warp's sums to D. Results pass through the warp's own staging buffer in shared memory a piece at a
// time, so that lanes store neighbouring addresses, as wide as D's alignment (OUT_ALIGNMENT) allows. With
// OUT_BOXES, the staging buffer holds that many pieces, and TMA stores them. With
// MIRRORS, each piece of a triangle is also written to the other one.
#include "cuda/hopper/elements.cuh"
#include "cuda/shift.cuh"

FUNCTION uint bits_of(Value v) { return reinterpret_cast<const uint&>(v); }

FUNCTION uint pack_pair(float low, float high) {
  uint pair;
  if constexpr (OUT_TYPE == TYPE_F16) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

class TileWriter {
  static constexpr bool NARROW = sizeof(Out) == 2;
  // A piece is 16 rows by this many octets of the tile: 16 registers a thread.
  static constexpr int PIECE_OCTETS = NARROW ? 8 : 4;
  static constexpr int BLOCK_PIECES = (OCTETS + PIECE_OCTETS - 1) / PIECE_OCTETS;
  static constexpr int PIECES = ROW_BLOCKS * BLOCK_PIECES;
  // In the staging buffer it lies as in D: LINES columns of RUN elements, padded or swizzled against bank
  // conflicts.
  static constexpr int RUN = SWAP ? 8 * PIECE_OCTETS : 16;
  static constexpr int LINES = SWAP ? 16 : 8 * (OCTETS < PIECE_OCTETS ? OCTETS + OCTETS % 2 : PIECE_OCTETS);
  static constexpr int PITCH = RUN * sizeof(Out) + (OUT_BOXES > 0 ? 0 : SWAP && !NARROW ? 32 : 16);
  static_assert(LINES * PITCH * (OUT_BOXES > 0 ? OUT_BOXES : 1) <= STAGING_BYTES);
  static_assert(OUT_BOXES == 0 || (SWAP && PITCH == LINE_BYTES));

  static_assert(!MIRRORS || (IS_TRIANGLE && SWAP && NARROW && OUT_ALIGNMENT == 16));

  static constexpr bool REALIGNS = SWAP && NARROW && OUT_ALIGNMENT <= 4;

  typedef uint Piece[16];

 public:
  FUNCTION TileWriter(int m, int n, const TensorMap& d_map) : m_(m), n_(n), d_map_(d_map) {}

  // Takes a finished tile, after a `flush`. With OVERLAP its results wait in registers, and
  // `write_next_piece` sends them off between the next tile's multiplies.
  FUNCTION void take(const Sums& sums, Value factor, const Work& work, const Epilogue& epilogue,
                     const Bias& bias) {
    corner_ = in_d(work.row + warp_top(), work.column);
    entry_ = work.entry;
    d_ = epilogue.d;
    ldd_ = epilogue.ldd;
    UNROLL for (int piece = 0; piece < PIECES; ++piece) {
      Piece& results = waiting_[OVERLAP ? piece : 0];
      convert(results, sums, piece, factor, bias);
      if constexpr (!OVERLAP) {
        claim_staging();
        stage(results, piece);
        copy_out(piece);
      }
    }
    if constexpr (OVERLAP) next_ = 0;
  }

  FUNCTION void write_next_piece() {
    if constexpr (OVERLAP) {
      if (next_ == PIECES) return;
      claim_staging();
      UNROLL for (int piece = 0; piece < PIECES; ++piece) {
        if (piece == next_) stage(waiting_[piece], piece);  // registers take only constant indices
      }
      copy_out(next_++);
    }
  }

  FUNCTION void flush() { _Pragma("unroll 1") while (OVERLAP && next_ < PIECES) write_next_piece(); }

  FUNCTION void finish() {
    flush();
    if constexpr (OUT_BOXES > 0) await_stores<0>();
  }

 private:
  static constexpr FUNCTION int octets_in(int piece) {
    const int left = OCTETS - piece % BLOCK_PIECES * PIECE_OCTETS;
    return left < PIECE_OCTETS ? left : PIECE_OCTETS;
  }
  FUNCTION char* staging() const {
    return dynamic_shared + STAGING_OFFSET + threadIdx.x / 32 * STAGING_BYTES + box_ * LINES * PITCH;
  }
  static FUNCTION int place(int line, int byte) {
    return line * PITCH + (OUT_BOXES > 0 ? byte ^ line % 8 * 16 : byte);
  }

  // Moves on to the next box, once TMA has emptied it.
  FUNCTION void claim_staging() {
    if constexpr (OUT_BOXES > 0) {
      box_ = (box_ + 1) % OUT_BOXES;
      await_stores<OUT_BOXES - 1>();
      __syncwarp();
    }
  }

  FUNCTION void convert(Piece& results, const Sums& sums, int piece, Value factor, const Bias& bias) const {
    const int block = piece / BLOCK_PIECES;
    UNROLL for (int octet = 0; octet < PIECE_OCTETS; ++octet) {
      if (octet >= octets_in(piece)) break;
      const int in_block = piece % BLOCK_PIECES * PIECE_OCTETS + octet;
      const Value added[] = {bias.at(block, in_block, 0), bias.at(block, in_block, 1)};
      const auto result = [&](int i) {
        const Value scaled_sum = factor * sums[block][4 * in_block + i];
        return activate(HAS_BIAS ? scaled_sum + added[SWAP ? i % 2 : i / 2] : scaled_sum);
      };
      UNROLL for (int i = 0; i < 4; i += 1 + NARROW) {
        results[(4 * octet + i) >> NARROW] =
            NARROW ? pack_pair(result(i), result(i + 1)) : bits_of(result(i));
      }
    }
  }

  FUNCTION void stage(const Piece& results, int piece) const {
    const int lane = threadIdx.x % 32;
    UNROLL for (int octet = 0; octet < PIECE_OCTETS; ++octet) {
      if (octet >= octets_in(piece)) break;
      if constexpr (NARROW) {
        const int offset =
            SWAP ? place(lane % 16, octet * 16) : place(octet * 8 + lane % 8, lane / 8 % 2 * 16);
        store_matrices<!SWAP>(shared_address(staging()) + offset, results[2 * octet], results[2 * octet + 1]);
      } else {
        UNROLL for (int i = 0; i < 4; ++i) {
          const int row = i / 2 * 8 + lane / 4, column = octet * 8 + lane % 4 * 2 + i % 2;
          *(uint*)(staging() + (SWAP ? place(row, column * 4) : place(column, row * 4))) =
              results[4 * octet + i];
        }
      }
    }
  }

  FUNCTION void copy_out(int piece) const {
    const int down = piece / BLOCK_PIECES * 64, across = piece % BLOCK_PIECES * PIECE_OCTETS * 8;
    const int row = corner_.row + (SWAP ? across : down), column = corner_.column + (SWAP ? down : across);
    const int run = min(SWAP ? 8 * octets_in(piece) : RUN, m_ - row);
    const int lines = min(SWAP ? LINES : 8 * octets_in(piece), n_ - column);
    Out* const to = d_ + row + column * ldd_;
    if constexpr (OUT_BOXES > 0) publish_to_copies();
    __syncwarp();
    if (!is_kept(row, column + LINES - 1) || !is_kept(row + RUN - 1, column)) {  // GEMMT's diagonal
      if (is_tile_kept(row, column, RUN, LINES)) copy_triangle(to, run, lines, row - column);
    } else if (OUT_BOXES > 0 && (OCTETS % PIECE_OCTETS == 0 || octets_in(piece) == PIECE_OCTETS)) {
      if (elect_one()) store_box(shared_address(staging()), d_map_, row, column, entry_);
    } else if (REALIGNS && run == RUN) {
      copy_skewed_lines(to, lines);
    } else if (!REALIGNS && run * sizeof(Out) % OUT_ALIGNMENT == 0) {
      copy_lines<OUT_ALIGNMENT, 8>(to, run, lines);
    } else {
      copy_lines<sizeof(Out), 1>(to, run, lines);
    }
    if constexpr (OUT_BOXES > 0) commit_stores();
    if (MIRRORS && is_tile_kept(row, column, RUN, LINES)) copy_mirrored(row, column, run);
    __syncwarp();
  }

  template <int BYTES, int UNROLLED>
  FUNCTION void copy_lines(Out* to, int run, int lines) const {
    constexpr int ELEMENTS = BYTES / sizeof(Out), CHUNKS = RUN / ELEMENTS;
    constexpr int LANES = CHUNKS < 32 ? CHUNKS : 32;  // on one line
    const int lane = threadIdx.x % 32;
#pragma unroll UNROLLED
    for (int first = 0; first < LINES; first += 32 / LANES) {
      UNROLL for (int chunk = 0; chunk < CHUNKS; chunk += LANES) {
        const int line = first + lane / LANES, position = (chunk + lane % LANES) * ELEMENTS;
        const auto data = *(const Chunk<BYTES>*)(staging() + place(line, position * sizeof(Out)));
        if (line < lines && position < run)
          *(Chunk<BYTES>*)in_global_memory(to + line * ldd_ + position) = data;
      }
    }
  }

  // Of 16 bytes, writes the elements from `first` to before `end`.
  static FUNCTION void store_between(Out* to, uint4 chunk, int first, int end) {
    constexpr int ELEMENTS = 16 / sizeof(Out);
    if (OUT_ALIGNMENT == 16 && first <= 0 && end >= ELEMENTS) {
      *(uint4*)in_global_memory(to) = chunk;
      return;
    }
    UNROLL for (int i = 0; i < ELEMENTS; ++i) {
      if (i >= first && i < end) in_global_memory(to)[i] = reinterpret_cast<const Out*>(&chunk)[i];
    }
  }

  // A piece on GEMMT's diagonal, which starts `below` rows below it.
  FUNCTION void copy_triangle(Out* to, int run, int lines, int below) const {
    constexpr int ELEMENTS = 16 / sizeof(Out), CHUNKS = RUN / ELEMENTS;
    _Pragma("unroll 1") for (int i = threadIdx.x % 32; i < CHUNKS * lines; i += 32) {
      const int line = i / CHUNKS, position = i % CHUNKS * ELEMENTS, diagonal = line - below - position;
      store_between(to + line * ldd_ + position,
                    *(const uint4*)(staging() + place(line, position * sizeof(Out))),
                    KEEP_LOWER ? diagonal : 0, min(run - position, KEEP_LOWER ? ELEMENTS : diagonal + 1));
    }
  }

  // ldmatrix transposes. Its rows are so chosen that a lane gets eight lines' elements at one position.
  FUNCTION void copy_mirrored(int row, int column, int run) const {
    const int lane = threadIdx.x % 32;
    const int read_line = lane / 2 % 2 * 8 + lane / 8 * 2 + lane % 2, first_line = lane % 2 * 8;
    _Pragma("unroll 1") for (int octet = 0; octet < PIECE_OCTETS / 2; ++octet) {
      uint4 chunk;
      load_matrices<true>(chunk.x, chunk.y, chunk.z, chunk.w,
                          shared_address(staging()) + place(read_line, (octet + lane / 4 % 2 * 4) * 16));
      const int position = (octet + lane / 2 % 2 * 4) * 8 + lane / 4;
      const int diagonal = row + position - column - first_line;
      const int end = position >= run ? 0 : KEEP_LOWER ? diagonal : n_ - column - first_line;
      store_between(d_ + column + first_line + (row + position) * ldd_, chunk, KEEP_LOWER ? 0 : diagonal + 1,
                    end);
    }
  }

  // Wherever a line of 64 elements starts, it holds seven aligned chunks, and eight elements before and after
  // them. Eight lanes take a line.
  FUNCTION void copy_skewed_lines(Out* to, int lines) const {
    const int lane = threadIdx.x % 8;
    _Pragma("unroll 2") for (int first = 0; first < LINES; first += 4) {
      const int line = first + threadIdx.x % 32 / 8;
      Out* const start = in_global_memory(to + line * ldd_);
      const int head = -(uint)(ulong)start % 16 / sizeof(Out);
      const int leftover = lane < head ? lane : RUN - 8 + lane;
      const uint4* chunks = (const uint4*)(staging() + line * PITCH);
      const uint4 chunk = shifted(chunks[lane], chunks[lane + 1], head * sizeof(Out));
      const Out element = ((const Out*)chunks)[leftover];
      if (line < lines && lane < 7) *(uint4*)(start + head + 8 * lane) = chunk;
      if (line < lines) start[leftover] = element;
    }
  }

  const int m_, n_;
  const TensorMap& d_map_;
  uint box_ = 0;
  int entry_;
  Piece waiting_[OVERLAP ? PIECES : 1];
  int next_ = PIECES;
  Element corner_;  // of this warp's rows of the tile
  Out* d_;
  Index ldd_;
};
