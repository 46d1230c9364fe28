// Levels 1 and 2 do little work for each byte, so their reference runs on the host, but for large GEMVs.
#include "measure/check.hpp"

#include <cstring>

#include "measure/bounds.hpp"
#include "measure/product_check.hpp"
#include "ops/vector/reference.hpp"
#include "problem/error.hpp"
#include "problem/host_matrix.hpp"

namespace tw::vector {
namespace {

using Bytes = std::vector<std::byte>;

/// Around an output. It is no NaN, which a stray write of NaN would leave unchanged.
constexpr std::uint8_t kOutputFiller = 0x5a;

/// `Element` is what memory holds, and `Number` what the reference is worked out in.
template <class Element, class Number>
class VectorCheck final : public check::Check {
 public:
  VectorCheck(check::Kernels& kernels, check::Operands& operands, const Problem& problem)
      : kernels_(kernels), operands_(operands), problem_(problem), operation_(operation_of(problem.op)) {}

  std::optional<std::string> check(const Run& run) override {
    const auto [alpha, beta] = telling_scalars(problem_);
    for (const Pass& pass :
         {Pass{Data::integers, 1, 0}, {Data::integers, alpha, beta}, {Data::uniform, alpha, beta}}) {
      if (const std::optional<std::string> fault = check_pass(pass, run))
        return fmt::format("{} ({} data, alpha {}, beta {})", *fault,
                           pass.data == Data::integers ? "integer" : "random", text_of(pass.alpha),
                           text_of(pass.beta));
    }
    return std::nullopt;
  }

  void fill_for_timing() override {
    for (const auto& [slot, placement] : operands_.placements()) {
      if (slot != Slot::a || !(kTriangular | kRotations | kMaps).contains(problem_.op)) {
        operands_.fill(slot, {check::Data::uniform, 1 + static_cast<Index>(slot)}, 0);
      } else {
        kernels_.stream().upload(operands_.region(slot), drawn(slot, Data::steady).data(),
                                 placement.region_bytes);
      }
    }
  }

 private:
  struct Pass {
    Data data;
    std::complex<double> alpha;
    std::complex<double> beta;
  };

  /// One entry of the batch in the host's copies of the regions.
  struct Before {
    std::array<std::pair<const std::byte*, Index>, kSlotCount> first_and_ld{};

    Number operator()(Slot slot, Index row, Index column) const {
      const auto [first, ld] = first_and_ld[static_cast<std::size_t>(slot)];
      return Number(reinterpret_cast<const Element*>(first)[row + column * ld]);
    }
  };

  /// All that is kept of one kind of data.
  struct Known {
    std::map<Slot, Bytes> on_host;
    std::map<Slot, Buffer> on_device;  ///< What is only read.
    std::vector<Reference<Before>> references;
  };

  std::string text_of(std::complex<double> z) const {
    return is_complex(problem_.type) ? fmt::format("({}, {})", z.real(), z.imag())
                                     : fmt::format("{}", z.real());
  }

  /// The entries of an indirect batch lie in reverse order, but for the result's.
  HostMatrix matrix_in(Bytes& region, Slot slot, Index entry) const {
    const check::Matrix& matrix = operands_.placements().at(slot).matrix;
    if (problem_.indirect && has_layout(slot)) entry = matrix.batch - 1 - entry;
    return {region.data() + matrix.first.offset + entry * matrix.stride * size_of(matrix.type),
            matrix.type,
            {matrix.rows, matrix.columns},
            matrix.ld};
  }

  /// Calls `visit(matrix, entry, row, column)` for each stored element.
  void for_each_element(Bytes& region, Slot slot, const auto& visit) const {
    const Operand& operand = *operation_.operand(slot);
    const bool is_shared = operands_.placements().at(slot).matrix.stride == 0;
    for (Index entry = 0; entry < (is_shared ? 1 : problem_.batch); ++entry) {
      const HostMatrix matrix = matrix_in(region, slot, entry);
      for (Index column = 0; column < matrix.extent.columns; ++column) {
        const auto [first, end] = operand.structure == Structure::general
                                      ? std::pair(Index{0}, matrix.extent.rows)
                                      : stored_rows(problem_, operand, column);
        for (Index row = first; row < end; ++row) visit(matrix, entry, row, column);
      }
    }
  }

  Bytes drawn(Slot slot, Data data) const {
    const bool is_written = operation_.operand(slot)->is_written();
    Bytes region(operands_.placements().at(slot).region_bytes,
                 std::byte{is_written ? kOutputFiller : check::kPoison});
    std::optional<Inputs> inputs;
    Index drawn_for = -1;
    for_each_element(region, slot, [&](const HostMatrix& matrix, Index entry, Index row, Index column) {
      if (std::exchange(drawn_for, entry) != entry) inputs.emplace(problem_, data, entry);
      matrix.set(row, column, (*inputs)(slot, row, column));
    });
    return region;
  }

  const Known& known_for(Data data) {
    if (const auto found = known_.find(data); found != known_.end()) return found->second;
    Known known;
    for (const auto& [slot, placement] : operands_.placements()) {
      const Bytes& region = known.on_host[slot] = drawn(slot, data);
      if (operation_.operand(slot)->is_written()) continue;
      known.on_device[slot] = kernels_.device().allocate(placement.region_bytes);
      kernels_.stream().upload({known.on_device[slot].get()}, region.data(), placement.region_bytes);
    }
    known.references.reserve(problem_.batch);
    for (Index entry = 0; entry < problem_.batch; ++entry) {
      Before before;
      for (auto& [slot, region] : known.on_host) {
        const HostMatrix matrix = matrix_in(region, slot, entry);
        before.first_and_ld[static_cast<std::size_t>(slot)] = {matrix.first, matrix.ld};
      }
      known.references.emplace_back(problem_, before);
    }
    if ((kProducts | kTriangular).contains(problem_.op)) known.on_host.erase(Slot::a);
    return known_.emplace(data, std::move(known)).first->second;
  }

  std::optional<std::string> check_pass(const Pass& pass, const Run& run) {
    const Known& known = known_for(pass.data);
    std::map<Slot, Bytes> outputs;
    for (const auto& [slot, placement] : operands_.placements()) {
      if (known.on_device.contains(slot)) {
        kernels_.stream().copy(operands_.region(slot), {known.on_device.at(slot).get()},
                               placement.region_bytes);
        continue;
      }
      Bytes& region = outputs[slot] = known.on_host.at(slot);
      if (!operation_.operand(slot)->is_read() || (kProducts.contains(problem_.op) && pass.beta == 0.0)) {
        for_each_element(region, slot,
                         [](const HostMatrix& matrix, Index /*entry*/, Index row, Index column) {
                           std::memset(matrix.at(row, column), check::kPoison, size_of(matrix.type));
                         });
      }
      kernels_.stream().upload(operands_.region(slot), region.data(), placement.region_bytes);
    }
    run(pass.alpha, pass.beta);
    for (auto& [slot, region] : outputs) {
      if (auto fault = wrong_output(slot, region, pass, known)) return fault;
    }
    for (const auto& [slot, original] : known.on_device) {
      const Index words = operands_.placements().at(slot).region_bytes / Index{sizeof(Index)};
      if (kernels_.find(check::Step::scan, words,
                        check::Inputs(words, operands_.region(slot), Address{original.get()}, 0)))
        return fmt::format("a stray write to {}", operation_.operand(slot)->name);
    }
    return std::nullopt;
  }

  std::optional<std::string> wrong_output(Slot slot, Bytes& before, const Pass& pass, const Known& known) {
    Bytes got(before.size());
    kernels_.stream().download(got.data(), operands_.region(slot), std::ssize(got));
    const auto in_type = [](std::complex<double> z) {
      if constexpr (std::is_arithmetic_v<Number>) {
        return Number(z.real());
      } else {
        return Number(z);
      }
    };
    const std::string_view name = operation_.operand(slot)->name;
    const double unit = unit_roundoff(problem_.type);
    std::optional<std::string> fault;
    for_each_element(got, slot, [&](const HostMatrix& matrix, Index entry, Index row, Index column) {
      const auto expected =
          known.references[entry].after(slot, row, column, in_type(pass.alpha), in_type(pass.beta));
      const std::complex<double> value = matrix.get(row, column);
      const auto bound = expected.is_exact && pass.data == Data::integers ? 0 : expected.bound * unit;
      if (!fault && !(std::norm(in_type(value) - expected.value) <= bound * bound)) {
        fault = fmt::format("{}({}, {}) of entry {} is {}, but should be {}", name, row, column, entry,
                            text_of(value), text_of(std::complex<double>(expected.value)));
      }
      std::memcpy(before.data() + (matrix.at(row, column) - got.data()), matrix.at(row, column),
                  size_of(matrix.type));
    });
    if (fault || std::memcmp(got.data(), before.data(), got.size()) == 0) return fault;
    return fmt::format("a stray write beside {}", name);
  }

  check::Kernels& kernels_;
  check::Operands& operands_;
  Problem problem_;
  const Operation& operation_;
  std::map<Data, Known> known_;
};

std::unique_ptr<check::Check> make_check(check::Kernels& kernels, check::Operands& operands,
                                         const Problem& p) {
  using std::complex;
  if (p.type == Type::f32) return std::make_unique<VectorCheck<float, double>>(kernels, operands, p);
  if (p.type == Type::f64) return std::make_unique<VectorCheck<double, long double>>(kernels, operands, p);
  if (p.type == Type::c32)
    return std::make_unique<VectorCheck<complex<float>, complex<double>>>(kernels, operands, p);
  return std::make_unique<VectorCheck<complex<double>, complex<long double>>>(kernels, operands, p);
}

/// The host takes seconds for each of these, and an iterative solver has dozens.
bool is_large_plain_gemv(const Problem& p) {
  constexpr double kLeastElements = 1 << 20;
  return p.op == Op::gemv && 1.0 * p.m * p.n * p.batch >= kLeastElements && p.x.inc > 0 && p.y.inc > 0 &&
         !p.conjugated && p.trans_a != Trans::c && !p.indirect;
}

/// The device's reference pads y to eight rows of the widest type, and keeps two such buffers.
bool has_room_for_reference(const DeviceInfo& device, const Problem& p) {
  const double results = 1.0 * (p.trans_a == Trans::n ? p.m : p.n) * p.batch;
  return results * 2 * 8 * size_of(Type::c64) <= device.max_allocation_bytes;
}

}  // namespace

check::Method check_method(const DeviceInfo& device, const Problem& p) {
  // Vectors lie as rows, so y is x times the transpose of op(A).
  if (is_large_plain_gemv(p) && has_room_for_reference(device, p)) {
    return check::product_method(
        device, p, {check::Rule::product, {Slot::x}, {Slot::a, p.trans_a == Trans::n ? Trans::t : Trans::n}});
  }
  check::Method method{
      [p](check::Kernels& kernels, check::Operands& operands) { return make_check(kernels, operands, p); }};
  for (const auto& [slot, placement] : check::placements_of(p)) {
    if (!operation_of(p.op).operand(slot)->is_written())
      method.buffer_bytes.insert(method.buffer_bytes.end(), 2, static_cast<double>(placement.region_bytes));
  }
  return method;
}

}  // namespace tw::vector
