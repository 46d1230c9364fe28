#include "measure/residual_check.hpp"

#include <mutex>

#include "measure/preload.hpp"
#include "problem/error.hpp"

namespace tw::check {
namespace {

using ExampleOf = std::function<Example(Index entry)>;
using Fault = std::optional<std::string>;

/// The first copy of every operand in host memory, guard zones included.
class HostCopy {
 public:
  HostCopy(const Operands& operands, const Problem& problem) : operands_(operands), problem_(problem) {
    for (const auto& [slot, placement] : operands.placements())
      regions_[slot] = std::make_unique_for_overwrite<std::byte[]>(placement.region_bytes);
  }

  std::span<std::byte> region(Slot slot) const {
    return {regions_.at(slot).get(), static_cast<std::size_t>(operands_.placements().at(slot).region_bytes)};
  }

  /// On all cores, since most of the time goes into the first touch of each page.
  void fill(std::uint8_t byte) const {
    constexpr std::size_t kPiece = 4 * kMiB;
    for (const auto& [slot, memory] : regions_) {
      const std::span<std::byte> bytes = region(slot);
      on_all_cores(ceil_div(std::ssize(bytes), kPiece), [&](std::size_t i) {
        std::memset(&bytes[i * kPiece], byte, std::min(kPiece, bytes.size() - i * kPiece));
      });
    }
  }

  HostOperands entry(Index index) const {
    HostOperands host;
    for (const auto& [slot, placement] : operands_.placements()) {
      const Matrix& m = placement.matrix;
      const Index place = problem_.indirect && has_layout(slot) ? m.batch - 1 - index : index;
      host[slot] = {regions_.at(slot).get() + m.first.offset + place * m.stride * size_of(m.type),
                    m.type,
                    {m.rows, m.columns},
                    m.ld};
    }
    return host;
  }

 private:
  const Operands& operands_;
  const Problem& problem_;
  std::map<Slot, std::unique_ptr<std::byte[]>> regions_;
};

class ResidualCheck final : public Check {
 public:
  ResidualCheck(Kernels& kernels, Operands& operands, const Problem& problem, const Residuals& residuals)
      : stream_(kernels.stream()),
        operands_(operands),
        problem_(problem),
        residuals_(residuals),
        before_(operands, problem_),
        after_(operands, problem_) {
    for (const auto& [slot, placement] : operands.placements()) {
      const Matrix& m = placement.matrix;
      const bool lie_apart = m.batch == 1 || m.stride >= (m.columns - 1) * m.ld + m.rows ||
                             (m.stride >= m.rows && m.ld >= (m.batch - 1) * m.stride + m.rows);
      if (!lie_apart && m.stride != 0) fail(TW_UNSUPPORTED, "cannot check a batch whose matrices overlap");
      entries_are_alike_ |= !lie_apart;
    }
  }

  Fault check(const Run& run) override {
    constexpr std::uint8_t kMarker = 0x5a;  // unlike NaN, it shows a stray write of NaN
    const auto exact = [&](Index entry) { return example_of(problem_, entry); };
    const auto failing = [&](Index entry) {
      return entry % 2 == 0 ? residuals_.failing(problem_, entry) : exact(entry);
    };
    const auto random = [&](Index entry) {
      return residuals_.random(problem_, entry, static_cast<Scaling>(entry % 4));
    };
    if (const Fault fault = pass(run, exact, kMarker)) return *fault + " (exact data)";
    if (const Fault fault = residuals_.failing != nullptr ? pass(run, failing, kPoison) : Fault())
      return *fault + " (exact data, every other matrix singular or indefinite)";
    if (const Fault fault = pass(run, random, kPoison)) return *fault + " (random data)";
    return std::nullopt;
  }

  void fill_for_timing() override {
    upload([&](Index entry) { return residuals_.random(problem_, entry, Scaling::none); }, 0);
  }

 private:
  static constexpr Index kShareElements = 1 << 18;

  Fault pass(const Run& run, const ExampleOf& example_of, std::uint8_t filler) {
    upload(example_of, filler);
    run(1, 0);
    after_.fill(0);
    for (const auto& [slot, placement] : operands_.placements())
      stream_.download(after_.region(slot).data(), operands_.region(slot), placement.region_bytes);
    if (const Example first = example_of(0); !first.after || first.fault) {
      if (Fault fault = first_fault(1, [&](Index entry, Index) { return judged(example_of, entry); }))
        return fault;
    }
    if (Fault fault = first_fault(shares(), [&](Index entry, Index share) {
          return wrong_element(example_at(example_of, entry), entry, share);
        }))
      return fault;
    return stray_write();
  }

  /// For results that are not known element by element.
  Fault judged(const ExampleOf& example_of, Index entry) const {
    const HostOperands after = after_.entry(entry);
    const Example example = example_at(example_of, entry);
    if (!example.fault) return residuals_.fault(problem_, before_.entry(entry), after);
    return example.fault([&](Slot slot, Index row, Index column) { return after[slot].get(row, column); });
  }

  Example example_at(const ExampleOf& example_of, Index entry) const {
    return example_of(entries_are_alike_ ? 0 : entry);
  }

  /// A large matrix is dealt out to the cores by columns.
  Index shares() const {
    return std::clamp<Index>(problem_.m * std::max(problem_.m, problem_.n) / kShareElements, 1, 64);
  }

  /// Calls `visit(operand, column, first row, end row)` for the stored elements in one share of the columns.
  void for_columns(Index share, const auto& visit) const {
    for (const Operand& operand : operation_of(problem_.op).operands) {
      if (!operands_.has(operand.slot)) continue;
      const Index columns = operand.extent(problem_).columns;
      for (Index column = share, step = shares(); column < columns; column += step) {
        const auto [first, end] = stored_rows(problem_, operand, column);
        visit(operand, column, first, end);
      }
    }
  }

  /// Runs `work(entry, share)` for the whole batch on all cores, and returns the fault of the lowest entry.
  Fault first_fault(Index shares, const std::function<Fault(Index entry, Index share)>& work) const {
    const Index items = problem_.batch * shares;
    const Index run = std::max<Index>(items / 1024, 1);
    std::mutex mutex;
    std::map<Index, std::string> faults;
    on_all_cores(ceil_div(items, run), [&](std::size_t index) {
      for (Index item = index * run; item < std::min<Index>((index + 1) * run, items); ++item) {
        const Fault fault = work(item / shares, item % shares);
        if (!fault) continue;
        const std::lock_guard lock(mutex);
        faults[item] = problem_.batch == 1 ? *fault : fmt::format("in matrix {}, {}", item / shares, *fault);
        return;
      }
    });
    return faults.empty() ? Fault() : faults.begin()->second;
  }

  void upload(const ExampleOf& example_of, std::uint8_t filler) {
    before_.fill(filler);
    first_fault(shares(), [&](Index entry, Index share) {
      const Example example = example_at(example_of, entry);
      const HostOperands host = before_.entry(entry);
      for_columns(share, [&](const Operand& operand, Index column, Index first, Index end) {
        if (!operand.is_read() || (entry > 0 && operands_.placements().at(operand.slot).matrix.stride == 0))
          return;
        for (Index row = first; row < end; ++row)
          host[operand.slot].set(row, column, example.before(operand.slot, row, column));
      });
      return Fault();
    });
    for (const auto& [slot, placement] : operands_.placements())
      stream_.upload(operands_.region(slot), before_.region(slot).data(), placement.region_bytes);
  }

  /// Also puts each written element back as it was, so that any other difference is a stray write.
  Fault wrong_element(const Example& example, Index entry, Index share) const {
    const HostOperands before = before_.entry(entry);
    const HostOperands after = after_.entry(entry);
    Fault fault;
    for_columns(share, [&](const Operand& operand, Index column, Index first, Index end) {
      if (!operand.is_written()) return;
      const HostMatrix& result = after[operand.slot];
      for (Index row = first; example.after && !fault && row < end; ++row) {
        const std::complex<double> got = result.get(row, column);
        const std::complex<double> expected = example.after(operand.slot, row, column);
        if (got == expected || std::isnan(expected.real()) ||
            std::abs(got - expected) <= example.tolerance * (1 + std::abs(expected)))
          continue;
        fault = fmt::format("{}({}, {}) is {}, but should be {}", operand.name, row, column,
                            number_text(got, result.type), number_text(expected, result.type));
      }
      std::copy(before[operand.slot].at(first, column), before[operand.slot].at(end, column),
                result.at(first, column));
    });
    return fault;
  }

  Fault stray_write() const {
    for (const auto& [slot, placement] : operands_.placements()) {
      const std::span<std::byte> before = before_.region(slot);
      const std::span<std::byte> after = after_.region(slot);
      if (std::memcmp(before.data(), after.data(), before.size()) == 0) continue;
      return fmt::format(
          "a stray write {} bytes from the start of {}",
          std::ranges::mismatch(before, after).in1 - before.begin() - placement.matrix.first.offset,
          operation_of(problem_.op).operand(slot)->name);
    }
    return std::nullopt;
  }

  Stream& stream_;
  Operands& operands_;
  Problem problem_;
  Residuals residuals_;
  HostCopy before_;
  HostCopy after_;
  bool entries_are_alike_ = false;  ///< They share a factor, whose stride is 0.
};

}  // namespace

Scales::Scales(Type type, Index order, Scaling scaling) {
  // A row's scale times a column's stays a normal number, with room for sums and growth.
  const int reach = is_double(type) ? 470 : 45;
  for (Index line = 0; line < order; ++line) {
    const auto graded = static_cast<int>(-line * reach / 2 / order);
    scales_.push_back(
        std::ldexp(1.0, std::array{graded, -reach, reach, 0}[static_cast<std::size_t>(scaling)]));
  }
}

Method residual_method(const Problem& problem, const Residuals& residuals) {
  return {.make_check =
              [=](Kernels& kernels, Operands& operands) {
                return std::make_unique<ResidualCheck>(kernels, operands, problem, residuals);
              },
          .consumes_input = true};
}

}  // namespace tw::check
