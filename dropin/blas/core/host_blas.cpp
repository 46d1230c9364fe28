#include "blas/core/host_blas.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>

#include "common/dropin.hpp"
#include "problem/error.hpp"

namespace tw::dropin {
namespace {

struct FortranSymbols {
  Op op;
  Type type;
  const char* by_naming[kNamingCount];
};

#define TW_FORTRAN_SYMBOLS(letter, capital, op, form, type, alpha, beta) \
  {Op::op,                                                               \
   Type::type,                                                           \
   {#letter #op "_", #letter #op "_64_", "scipy_" #letter #op "_", "scipy_" #letter #op "_64_"}},
constexpr FortranSymbols kFortranSymbols[] = {TW_LEVEL3_ROUTINES(TW_FORTRAN_SYMBOLS)};

const char* fortran_symbol(Op op, Type type, Naming naming) {
  return std::ranges::find_if(
             kFortranSymbols,
             [&](const FortranSymbols& routine) { return routine.op == op && routine.type == type; })
      ->by_naming[static_cast<int>(naming)];
}

/// A sum over this many elements has one term where 32 bits of the count are read, and none where 64 are.
bool sums_with_wide_count(const Target& target) {
  const Index count = 1 - (Index{1} << 32);
  const Index step = 1;
  const double term = 1;
  if (auto* const sum = target.sibling<double(const Index*, const double*, const Index*)>("dasum_"))
    return sum(&count, &term, &step) == 0;
  auto* const sum = target.sibling<double(Index, const double*, Index)>("cblas_dasum");
  return sum != nullptr && sum(count, &term, step) == 0;
}

/// For a LAPACK that hides its BLAS. A 32-bit number leaves half of the -1 in place.
bool gives_wide_version(const Target& target) {
  std::array<Index, 3> version = {-1, -1, -1};
  if (auto* const ask = target.sibling<void(Index*, Index*, Index*)>("ilaver_"))
    ask(version.data(), &version[1], &version[2]);
  return version[0] >= 0;
}

HostCall in_place(const HostCall& call, const Tile& tile, const Piece& piece) {
  HostCall part{piece.problem, {}, piece.alpha, piece.beta};
  const auto bind = [&](Slot slot, const Block& block) {
    part.matrices[static_cast<int>(slot)] = call.address(block);
    part.problem.layout(slot).ld = std::max(call.ld(block.matrix), part.ld(slot));
  };
  const bool has_c = has_argument(piece.problem.op, Argument::c);
  bind(Slot::a, piece.a);
  if (has_c && has_argument(piece.problem.op, Argument::b)) bind(Slot::b, piece.b);
  bind(has_c ? Slot::c : Slot::b, tile.place);
  return part;
}

/// From the program's global scope. A reference of our own would keep its library from being unloaded.
void* programs_symbol(const char* name) {
  void* const address = dlsym(dlopen(nullptr, RTLD_LAZY), name);
  dlerror();  // the program must not find our miss there
  return address;
}

const void* base_of(const void* address) {
  Dl_info object{};
  dladdr(address, &object);
  return object.dli_fbase;
}

const char* xerbla_of(bool is_cblas) { return is_cblas ? "cblas_xerbla" : "xerbla_"; }

}  // namespace

bool HostBlas::has_wide_integers() const {
  if (naming != Naming::plain) return naming != Naming::scipy;
  if (target.memo == 0) target.memo = sums_with_wide_count(target) || gives_wide_version(target) ? 64 : 32;
  return target.memo == 64;
}

void HostBlas::run(const HostCall& call) const {
  const Problem& p = call.problem;
  const char* const symbol = fortran_symbol(p.op, p.type, naming);

  // Every argument is a word. Callers clean up after a call, so spare ones do no harm; they stand for the
  // options' hidden lengths. And on a little-endian machine a 64-bit size serves as a 32-bit one.
  constexpr std::size_t kMostWords = 15;
  std::array<std::uintptr_t, kMostWords> words{};
  words.fill(1);
  std::size_t count = 0;
  const FortranScalar alpha(call.alpha, p.type);
  const FortranScalar beta(call.beta, p.type);
  // OpenBLAS's small GEMMs read A and B even where alpha is 0.
  const Index depth = call.alpha == 0.0 ? 0 : p.k;
  for (const Argument argument : arguments_of(p.op)) {
    const auto pass = [&](Argument which, auto... addresses) {
      if (argument == which) ((words[count++] = reinterpret_cast<std::uintptr_t>(addresses)), ...);
    };
    pass(Argument::side, &"LR"[static_cast<int>(p.side)]);
    pass(Argument::uplo, &"LU"[static_cast<int>(p.uplo)]);
    pass(Argument::trans_a, &"NTC"[static_cast<int>(p.trans_a)]);
    pass(Argument::trans_b, &"NTC"[static_cast<int>(p.trans_b)]);
    pass(Argument::diag, &"NU"[static_cast<int>(p.diag)]);
    pass(Argument::m, &p.m);
    pass(Argument::n, &p.n);
    pass(Argument::k, &depth);
    pass(Argument::alpha, alpha.address());
    pass(Argument::beta, beta.address());
    pass(Argument::a, call.matrices[0], &p.a.ld);
    pass(Argument::b, call.matrices[1], &p.b.ld);
    pass(Argument::c, call.matrices[2], &p.c.ld);
  }

  std::apply(
      [&](auto... word) {
        auto* const function = target.sibling<void(decltype(word)...)>(symbol);
        if (function == nullptr) fail(TW_UNSUPPORTED, "the program's BLAS lacks {}", symbol);
        const InsideHostBlas inside;
        function(word...);
      },
      words);
}

bool HostBlas::can_finish(const Problem& problem) const {
  return std::ranges::all_of(std::array{problem.op, Op::gemm}, [&](Op op) {
    return target.sibling<void>(fortran_symbol(op, problem.type, naming)) != nullptr;
  });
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
  const void* const home = base_of(programs_symbol(xerbla_of(routine.is_cblas)));
  return home != nullptr && home == base_of(target.caller);
}

void HostBlas::report_illegal(std::string_view name, Type type, bool is_cblas, int position) const {
  using FortranXerbla = void(const char* routine, const Index* position, std::size_t length);
  using CblasXerbla = void(int position, const char* routine, const char* format, ...);
  void* handler = programs_symbol(xerbla_of(is_cblas));
  if (handler == nullptr) handler = target.sibling<void>(xerbla_of(is_cblas));
  const char letter = (is_complex(type) ? "cz" : "sd")[is_double(type) ? 1 : 0];
  std::string label = fmt::format("{}{}{}", is_cblas ? "cblas_" : "", letter, name);
  if (is_cblas) {
    if (void* const is_transposed = programs_symbol("RowMajorStrg")) *static_cast<int*>(is_transposed) = 0;
    if (handler != nullptr) return reinterpret_cast<CblasXerbla*>(handler)(position, label.c_str(), "");
  } else {
    std::ranges::transform(label, label.begin(), [](char c) { return c >= 'a' ? c - 'a' + 'A' : c; });
    label.resize(6, ' ');
    const Index wide_position = position;
    if (handler != nullptr)
      return reinterpret_cast<FortranXerbla*>(handler)(label.c_str(), &wide_position, label.size());
  }
  std::fprintf(stderr, "tilewright: argument %d of %s has an illegal value\n", position, label.c_str());
}

}  // namespace tw::dropin
