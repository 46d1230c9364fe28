#include "properties/harness/case.hpp"

#include <algorithm>
#include <cmath>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw::test {
namespace {

Index between(Random& random, Index least, Index most) {
  return least + static_cast<Index>(random() % static_cast<std::uint64_t>(most - least + 1));
}

bool one_in(Random& random, int count) { return between(random, 1, count) == 1; }

template <class Value>
Value any_of(Random& random, std::initializer_list<Value> values) {
  return values.begin()[between(random, 0, std::ssize(values) - 1)];
}

/// Often on, or next to, a multiple of a tile.
Index draw_size(Random& random, Index least, Index most) {
  const Index size = between(random, least, most);
  if (one_in(random, 2)) return size;
  return std::clamp(round_down(size, any_of<Index>(random, {8, 16, 64, 128})) + between(random, -1, 1), least,
                    most);
}

void draw_sizes(Problem& p, Outline outline, bool is_cpu, Random& random) {
  const auto sizes = [&](std::array<Index, 2> m, std::array<Index, 2> n, std::array<Index, 2> k) {
    p.m = draw_size(random, m[0], m[1]);
    p.n = draw_size(random, n[0], n[1]);
    p.k = draw_size(random, k[0], k[1]);
  };
  const Index scale = is_cpu ? 1 : 3;
  p.batch = one_in(random, 3) ? between(random, 2, 4) : 1;
  switch (outline) {
    case Outline::small:
      sizes({1, 70}, {1, 70}, {1, 70});
      if (one_in(random, 8)) *any_of(random, {&p.m, &p.n, &p.k, &p.k, &p.batch}) = 0;
      break;
    case Outline::medium:
      sizes({60, 200 * scale}, {60, 200 * scale}, {30, 200 * scale});
      break;
    case Outline::tiny_batch: {
      const auto most = any_of<Index>(random, {4, 9, 16, 32});
      sizes({1, most}, {1, most}, {1, most});
      p.batch = between(random, 2, is_cpu ? 150 : 3000);
      break;
    }
    case Outline::tall:
    case Outline::wide:
      sizes({1000, 4000 * scale * scale}, {1, any_of<Index>(random, {8, 16, 32})}, {1, 32});
      if (outline == Outline::wide) std::swap(p.m, p.n);
      break;
    case Outline::deep: {
      const auto most = any_of<Index>(random, {8, 16, 32, 64});
      sizes({1, most}, {1, most}, {1000, 4000 * scale * scale});
      break;
    }
    case Outline::few_columns:
      sizes({200, 500 * scale}, {1, any_of<Index>(random, {1, 8, 16, 64})}, {200, 800 * scale});
      if (one_in(random, 4)) std::swap(p.m, p.n);
      break;
    case Outline::many_tiles:  // on a GPU, more of 128 x 256 than it has multiprocessors
      is_cpu ? sizes({300, 600}, {300, 600}, {1, 24}) : sizes({2100, 2400}, {2100, 2400}, {40, 200});
      p.batch = 1;
      break;
  }

  // Keep the host's reference quick, which mostly concerns operations with a square operand.
  const double most_flops = is_cpu ? 3e7 : operation_of(p.op).has(Field::k) ? 2.4e9 : 6e8;
  const Index most_order = is_cpu ? 700 : 2400;
  if (p.gram) p.n = std::min(p.n, most_order);
  if (p.gram && p.out_type == Type::f16) p.k = std::min<Index>(p.k, 4096);  // else its diagonal overflows
  for (;;) {
    if (p.gram) p.m = p.n;
    const Problem whole = normalized(p);
    const Index order = p.op == Op::gemm                   ? 0
                        : operation_of(p.op).has(Field::k) ? whole.n
                                                           : extent_of(whole, Slot::a).rows;
    if (flops_of(whole) <= most_flops && order <= most_order) break;
    Index& largest = (order > most_order && p.n == order) || (p.gram && p.n >= p.k)
                         ? p.n
                         : *std::max({&p.m, &p.n, &p.k, &p.batch}, [](auto* a, auto* b) { return *a < *b; });
    largest = largest * 2 / 3;
  }
}

std::vector<Slot> slots_of(const Case& c, bool separate) {
  const Operation& operation = operation_of(c.named.op);
  std::vector<Slot> slots = {Slot::a};
  if (operation.has(Slot::b)) slots.push_back(Slot::b);
  if (operation.has(Slot::c)) slots.push_back(Slot::c);
  if (separate) slots.push_back(Slot::d);
  return slots;
}

/// The length of a stored line, and how many there are.
Extent lines_of(const Case& c, Slot slot) {
  const Extent extent = extent_of(c.named, slot);
  return c.row_major ? Extent{extent.columns, extent.rows} : extent;
}

void draw_storage(Case& c, Random& random) {
  const Index unit = one_in(random, 2) ? 16 : 1;
  const bool padded = !one_in(random, 3);
  const bool tables = one_in(random, 6);
  const auto padding = [&](Index most) { return padded ? unit * between(random, 0, most) : 0; };
  const bool separate = c.named.op == Op::gemm && one_in(random, 3);
  c.storage.clear();
  for (const Slot slot : slots_of(c, separate)) c.storage[slot] = {};
  for (auto& [slot, storage] : c.storage) {
    const Extent lines = lines_of(c, slot);
    storage.offset = padding(7);
    storage.ld = round_up(std::max<Index>(lines.rows, 1), padded ? unit : 1) + padding(2);
    storage.stride = storage.ld * lines.columns + padding(3);
    storage.table = tables && !one_in(random, 4);
    if (storage.table || c.named.batch < 2) continue;
    if (slot != c.output() && one_in(random, 6)) {
      storage.stride = 0;
    } else if (c.named.batch <= 4 && one_in(random, 6)) {  // side by side, as attention's heads are
      storage.stride = storage.ld;
      storage.ld *= c.named.batch;
    }
  }
  if (c.named.gram) c.storage[Slot::b] = c.storage[Slot::a];
  if (c.named.bias) c.storage[Slot::bias] = {padding(3)};
  for (const Slot slot : {Slot::scale_a, Slot::scale_b}) {
    if (c.named.type == Type::e4m3 && !one_in(random, 4)) c.storage[slot] = {between(random, 0, 3)};
  }
}

CaseScalar draw_scalar(Type type, std::initializer_list<double> values, Random& random) {
  std::complex<double> value = any_of(random, values);
  if (type == Type::i32) value = std::ceil(value.real());
  if (is_complex(type) && value != 0.0) value.imag(any_of(random, {0.0, 1.0, -0.5}));
  return {value, one_in(random, 4)};
}

}  // namespace

Slot Case::output() const {
  const Slot slot = output_of(named);
  return slot == Slot::d && !storage.contains(Slot::d) ? Slot::c : slot;
}

std::string Case::text() const {
  constexpr std::array kNames = {"a", "b", "c", "d", "bias", "scale_a", "scale_b"};
  const auto scalar = [](const CaseScalar& s) {
    return fmt::format("({}, {}){}", s.value.real(), s.value.imag(), s.on_device ? " on the device" : "");
  };
  std::string text =
      fmt::format("{}\n  {}-major, {} data, alpha {}, beta {}", to_key(named), row_major ? "row" : "column",
                  integers ? "integer" : "random", scalar(alpha), scalar(beta));
  if (workspace_bytes) text += fmt::format(", a workspace of {} bytes", *workspace_bytes);
  for (const auto& [slot, s] : storage) {
    text += fmt::format("\n  {}: offset {}, ld {}, stride {}{}", kNames[static_cast<std::size_t>(slot)],
                        s.offset, s.ld, s.stride, s.table ? ", through a table" : "");
  }
  return text;
}

tw_call Case::call() const {
  const auto number = [](auto option) { return static_cast<std::int32_t>(option); };
  tw_call call = TW_CALL_INIT;
  call.op = number(named.op);
  call.type = number(named.type);
  call.out_type = number(named.out_type);
  call.layout = row_major ? TW_ROW_MAJOR : TW_COLUMN_MAJOR;
  call.trans_a = number(named.trans_a);
  call.trans_b = number(named.trans_b);
  call.side = number(named.side);
  call.uplo = number(named.uplo);
  call.diag = number(named.diag);
  call.activation = number(named.activation);
  call.math = number(named.math);
  call.m = named.m;
  call.n = named.n;
  call.k = named.k;
  call.batch = named.batch;
  call.alpha = {alpha.value.real(), alpha.value.imag()};
  call.beta = {beta.value.real(), beta.value.imag()};
  const std::array matrices = {&call.a, &call.b, &call.c, &call.d};
  const std::array vectors = {&call.bias, &call.scale_a, &call.scale_b};
  for (const auto& [slot, s] : storage) {
    const auto i = static_cast<std::size_t>(slot);
    if (slot <= Slot::d) *matrices[i] = {nullptr, s.offset, s.ld, s.stride};
    if (slot > Slot::d) vectors[i - matrices.size()]->offset = s.offset;
  }
  return call;
}

void set_memory(tw_call& call, Slot slot, void* data, const void* table) {
  const std::array places = {&call.a.data,    &call.b.data,       &call.c.data,       &call.d.data,
                             &call.bias.data, &call.scale_a.data, &call.scale_b.data, &call.workspace.data};
  const std::array tables = {&call.a.table, &call.b.table, &call.c.table, &call.d.table};
  *places[static_cast<std::size_t>(slot)] = data;
  if (slot <= Slot::d) *tables[static_cast<std::size_t>(slot)] = table;
}

Problem Case::problem(const DeviceInfo& device) const {
  alignas(kMaxAlignment) static char memory = 0;
  alignas(kMaxAlignment) static char other_memory = 0;
  const std::vector<Index> offsets(named.batch + 2);
  tw_call described = call();
  described.stream = &memory;
  if (alpha.on_device) described.alpha.device.data = &memory;
  if (beta.on_device) described.beta.device.data = &memory;
  for (const auto& [slot, s] : storage) {
    char* const data = slot == Slot::b && !named.gram ? &other_memory : &memory;
    set_memory(described, slot, data, s.table ? offsets.data() + (data == &memory ? 0 : 1) : nullptr);
  }
  return checked_call(described, {.pointers = device.backend == Backend::cuda}).problem;
}

Case draw_kind(Random& random) {
  using enum Type;
  Problem p;
  if (one_in(random, 2)) p.op = static_cast<Op>(between(random, 1, static_cast<Index>(Op::trtri)));
  const bool hermitian = p.op == Op::hemm || p.op == Op::herk || p.op == Op::her2k;
  p.type = p.op == Op::gemm || p.op == Op::gemmt
               ? any_of(random, {f16, bf16, tf32, f32, f64, c32, c64, i8, e4m3})
           : hermitian ? any_of(random, {c32, c64})
                       : any_of(random, {f32, f64, c32, c64});
  if (one_in(random, 3)) p.out_type = p.type == e4m3 && one_in(random, 2) ? f16 : accumulator_of(p.type);
  p.trans_a = any_of(random, {Trans::n, Trans::n, Trans::t, Trans::c});
  p.trans_b = any_of(random, {Trans::n, Trans::n, Trans::t, Trans::c});
  if (operation_of(p.op).has(Field::k) && !operation_of(p.op).has(Field::trans_b) && p.trans_a != Trans::n)
    p.trans_a = hermitian ? Trans::c : Trans::t;
  p.side = any_of(random, {Side::left, Side::right});
  p.uplo = any_of(random, {Uplo::lower, Uplo::upper});
  p.diag = any_of(random, {Diag::non_unit, Diag::unit});
  p.math = one_in(random, 3) ? Math::split : Math::full;
  if (p.op == Op::gemm && !is_complex(p.type) && p.type != i8 && one_in(random, 3)) {
    p.bias = !one_in(random, 3);
    p.activation = any_of(random, {Activation::none, Activation::relu, Activation::gelu});
  }
  return {.named = normalized(p), .row_major = one_in(random, 2)};
}

Case draw_case(Case kind, Outline outline, const DeviceInfo& device, Random& random) {
  Problem& p = kind.named;
  p.a = p.b = p.c = p.d = {};
  draw_sizes(p, outline, device.is_cpu, random);
  p = normalized(p);
  return redraw(std::move(kind), random);
}

Case redraw(Case given, Random& random) {
  Case c = std::move(given);
  const Problem& p = c.named;
  draw_storage(c, random);
  if (p.op != Op::trtri)
    c.alpha = draw_scalar(alpha_type(p), {1, 1, 1, 1, -1, -1, 2, 2, 0.5, 0.5, -3, 0}, random);
  if (operation_of(p.op).has(Slot::c)) c.beta = draw_scalar(beta_type(p), {0, 0, 1, -2, 0.5}, random);
  c.integers = p.op != Op::trsm && p.op != Op::trtri && !one_in(random, 3);
  c.seed = random();
  return c;
}

Case dense_case(Case given) {
  given.named = normalized(given.named);
  for (const Slot slot : slots_of(given, false)) {
    const Extent lines = lines_of(given, slot);
    given.storage[slot] = {0, std::max<Index>(lines.rows, 1), lines.rows * lines.columns};
  }
  if (given.named.bias) given.storage[Slot::bias] = {};
  return given;
}

}  // namespace tw::test
