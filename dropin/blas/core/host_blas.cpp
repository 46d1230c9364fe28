#include "blas/core/host_blas.hpp"

#include <algorithm>
#include <cstdio>

#include "common/dropin.hpp"
#include "common/real_symbol.hpp"
#include "problem/error.hpp"

// These are not defined here, where they would hide those of the program's libraries. The references make the
// linker export the program's own.
extern "C" __attribute__((weak, visibility("default"))) void xerbla_(const char* routine,
                                                                     const tw::Index* position,
                                                                     std::size_t length);
extern "C" __attribute__((weak, visibility("default"))) void cblas_xerbla(int position, const char* routine,
                                                                          const char* format, ...);

// While this is set, the reference's `cblas_xerbla` takes positions to be those of the transposed call.
extern "C" {
__attribute__((visibility("default"))) int RowMajorStrg = 0;
}

namespace tw::dropin {
namespace {

struct FortranSymbols {
  Op op;
  Type type;
  RealSymbol by_naming[kNamingCount];
};

#define TW_FORTRAN_SYMBOLS(letter, capital, op, form, type, alpha, beta)         \
  {Op::op,                                                                       \
   Type::type,                                                                   \
   {RealSymbol(#letter #op "_", kHostLibraries), RealSymbol(#letter #op "_64_"), \
    RealSymbol("scipy_" #letter #op "_"), RealSymbol("scipy_" #letter #op "_64_")}},
constinit FortranSymbols fortran_symbols[] = {TW_LEVEL3_ROUTINES(TW_FORTRAN_SYMBOLS)};

/// A scalar as a routine of either precision reads it.
struct FortranScalar {
  explicit FortranScalar(std::complex<double> value, Type type)
      : wide(value), narrow(is_double(type) ? 0.0 : value), is_wide(is_double(type)) {}
  const void* address() const { return is_wide ? static_cast<const void*>(&wide) : &narrow; }

  std::complex<double> wide;
  std::complex<float> narrow;
  bool is_wide;
};

HostCall in_place(const HostCall& call, const Tile& tile, const Piece& piece) {
  HostCall part{piece.problem, {}, piece.alpha, piece.beta};
  const auto bind = [&](Slot slot, const Block& block) {
    part.matrices[static_cast<int>(slot)] = call.address(block);
    part.problem.layout(slot).ld = std::max(call.ld(block.matrix), part.ld(slot));
  };
  const Signature has = signature_of(piece.problem.op);
  bind(Slot::a, piece.a);
  if (has.b && has.c) bind(Slot::b, piece.b);
  bind(has.c ? Slot::c : Slot::b, tile.place);
  return part;
}

}  // namespace

void HostBlas::run(const HostCall& call) const {
  const Problem& p = call.problem;
  RealSymbol& symbol = std::ranges::find_if(fortran_symbols, [&](const FortranSymbols& routine) {
                         return routine.op == p.op && routine.type == p.type;
                       })->by_naming[static_cast<int>(naming)];

  // Every argument is a word. Callers clean up after a call, so spare ones do no harm; they stand for the
  // options' hidden lengths. And on a little-endian machine a 64-bit size serves as a 32-bit one.
  constexpr std::size_t kMostWords = 15;
  std::array<std::uintptr_t, kMostWords> words{};
  words.fill(1);
  std::size_t count = 0;
  const auto pass = [&](bool is_argument, auto... addresses) {
    if (is_argument) ((words[count++] = reinterpret_cast<std::uintptr_t>(addresses)), ...);
  };
  const FortranScalar alpha(call.alpha, p.type);
  const FortranScalar beta(call.beta, p.type);
  const Signature has = signature_of(p.op);
  pass(has.side, &"LR"[static_cast<int>(p.side)]);
  pass(has.uplo, &"LU"[static_cast<int>(p.uplo)]);
  pass(has.trans_a, &"NTC"[static_cast<int>(p.trans_a)]);
  pass(has.trans_b, &"NTC"[static_cast<int>(p.trans_b)]);
  pass(has.diag, &"NU"[static_cast<int>(p.diag)]);
  pass(has.m, &p.m);
  pass(true, &p.n);
  // OpenBLAS's small GEMMs read A and B even where alpha is 0.
  const Index depth = call.alpha == 0.0 ? 0 : p.k;
  pass(has.k, &depth);
  pass(true, alpha.address(), call.matrices[0], &p.a.ld);
  pass(has.b, call.matrices[1], &p.b.ld);
  pass(has.c, beta.address(), call.matrices[2], &p.c.ld);

  std::apply(
      [&](auto... word) {
        auto* const function = symbol.find<void(decltype(word)...)>(caller);
        if (function == nullptr) fail(TW_UNSUPPORTED, "no BLAS on this machine has {}", symbol.name());
        const InsideHostBlas inside;
        function(word...);
      },
      words);
}

void HostBlas::finish(const HostCall& call, const Tiling& tiling,
                      std::span<const Index> tiles_written) const {
  for (Index strip = 0; strip < tiling.strip_count(); ++strip) {
    const std::vector<Tile> tiles = tiling.strip(strip);
    for (const Tile& tile : std::span(tiles).subspan(tiles_written[strip])) {
      for (const Piece& piece : tile.pieces) run(in_place(call, tile, piece));
    }
  }
}

bool HostBlas::has_callers_xerbla(const Routine& routine) const {
  const auto* const handler =
      routine.is_cblas ? reinterpret_cast<const void*>(cblas_xerbla) : reinterpret_cast<const void*>(xerbla_);
  const void* const home = object_at(handler).dli_fbase;
  return home != nullptr && home == object_at(caller).dli_fbase;
}

void HostBlas::report_illegal(const Routine& routine, int position) const {
  static constinit RealSymbol fortran_handler("xerbla_");
  static constinit RealSymbol cblas_handler("cblas_xerbla");
  const char letter = (is_complex(routine.type) ? "cz" : "sd")[is_double(routine.type) ? 1 : 0];
  std::string label = fmt::format("{}{}{}", routine.is_cblas ? "cblas_" : "", letter, name(routine.op));
  if (routine.is_cblas) {
    RowMajorStrg = 0;
    auto* const handler =
        cblas_xerbla != nullptr ? cblas_xerbla : cblas_handler.find<decltype(cblas_xerbla)>(caller);
    if (handler != nullptr) return handler(position, label.c_str(), "");
  } else {
    std::ranges::transform(label, label.begin(), [](char c) { return c >= 'a' ? c - 'a' + 'A' : c; });
    label.resize(6, ' ');
    const Index wide_position = position;
    auto* const handler = xerbla_ != nullptr ? xerbla_ : fortran_handler.find<decltype(xerbla_)>(caller);
    if (handler != nullptr) return handler(label.c_str(), &wide_position, label.size());
  }
  std::fprintf(stderr, "tilewright: argument %d of %s has an illegal value\n", position, label.c_str());
}

}  // namespace tw::dropin
