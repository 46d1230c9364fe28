#include "measure/product_check.hpp"

#include <cmath>
#include <limits>

#include "measure/bounds.hpp"
#include "measure/reference.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw::check {
namespace {

constexpr float kScaleA = 0.5F;
constexpr float kScaleB = 4;
/// Around an output. It is no NaN, which a stray write of NaN from an input's padding would leave unchanged.
constexpr std::uint8_t kMarker = 0x5a;

bool keeps_original(const Problem& problem, const Product& product, Slot slot) {
  return slot != output_of(problem) || product.rule == Rule::inverse;
}

Index eight_of(std::uint8_t byte) { return static_cast<Index>(0x0101010101010101ULL * byte); }

/// 1, or the power of two that keeps the diagonal of a Gram product, which grows as k, within f16's range.
double unit_of_alpha(const Problem& problem) {
  constexpr double kLongestSum = 2048;
  if (!problem.gram || problem.out_type != Type::f16) return 1;
  return std::min(1.0, std::exp2(std::floor(std::log2(kLongestSum / static_cast<double>(problem.k)))));
}

class ProductCheck final : public Check {
 public:
  ProductCheck(Kernels& kernels, Operands& operands, const Problem& problem, const Product& product)
      : kernels_(kernels),
        operands_(operands),
        problem_(problem),
        operation_(operation_of(problem.op)),
        product_(product),
        output_(output_of(problem)),
        reference_(kernels.device().info(), problem) {
    kernels.load_all(problem.type);
  }

  std::optional<std::string> check(const Run& run) override;
  void fill_for_timing() override;

 private:
  struct Pass {
    Data::Kind kind;
    std::complex<double> alpha;
    std::complex<double> beta;
  };

  bool has_beta() const { return operation_.beta != ScalarKind::absent; }
  Data data_for(Slot slot, Data::Kind kind) const;
  std::optional<std::string> check_pass(const Pass& pass, const Run& run);
  void fill_inputs(Data::Kind kind);
  std::pair<Factor, Factor> factors() const;
  Address sums_of(Data::Kind kind);
  std::optional<std::string> wrong_element(const Pass& pass, Address sums, std::uint8_t filler);
  std::optional<std::string> stray_write(std::uint8_t filler);

  Kernels& kernels_;
  Operands& operands_;
  Problem problem_;
  const Operation& operation_;
  Product product_;
  Slot output_;
  Reference reference_;
  std::map<Data::Kind, Buffer> sums_;
  /// Each input's region as it was before the call; for an inverse, the output's.
  std::map<Slot, Buffer> originals_;
};

Data ProductCheck::data_for(Slot slot, Data::Kind kind) const {
  if (slot == Slot::scale_a || slot == Slot::scale_b)
    return {Data::constant, 0, slot == Slot::scale_a ? kScaleA : kScaleB};
  Data data{kind, 1 + static_cast<Index>(slot) + Index{8} * kind};
  if (slot == Slot::a && product_.is_solve())
    data.scale = static_cast<float>(0.5 / std::sqrt(static_cast<double>(depth_of(problem_))));
  return data;
}

void ProductCheck::fill_for_timing() {
  for (const auto& [slot, placement] : operands_.placements()) {
    Data data = data_for(slot, Data::uniform);
    // So near a diagonal of signs that a million calls in place change no element's size.
    if (slot == Slot::a && !has_beta()) data.scale = 0x1p-28F;
    operands_.fill(slot, data, 0);
  }
}

std::optional<std::string> ProductCheck::check(const Run& run) {
  using Complex = std::complex<double>;
  const auto scalar = [](Type type, Complex value) {
    return is_complex(type) ? value : Complex(value.real());
  };
  const double unit = unit_of_alpha(problem_);
  const Complex alpha =
      operation_.alpha == ScalarKind::absent ? 1.0 : unit * scalar(alpha_type(problem_), {-2, 1});
  const bool takes_beta = has_beta() && (problem_.reads_c || !problem_.gram);
  const Complex beta = takes_beta ? scalar(beta_type(problem_), {3, -1}) : 0.0;
  const std::array<Pass, 3> passes = {
      {{Data::integers, unit, 0.0}, {Data::integers, alpha, beta}, {Data::uniform, alpha, beta}}};

  for (std::size_t i = 0; i < passes.size(); ++i) {
    const Pass& pass = passes[i];
    if (i == 0 || pass.kind != passes[i - 1].kind) fill_inputs(pass.kind);
    if (const std::optional<std::string> fault = check_pass(pass, run)) {
      return fmt::format(
          "{} ({} data, alpha {}, beta {})", *fault, pass.kind == Data::integers ? "integer" : "random",
          number_text(pass.alpha, alpha_type(problem_)), number_text(pass.beta, beta_type(problem_)));
    }
  }
  if (!product_.is_solve()) reference_.release();
  return std::nullopt;
}

void ProductCheck::fill_inputs(Data::Kind kind) {
  for (const auto& [slot, placement] : operands_.placements()) {
    if (!keeps_original(problem_, product_, slot)) continue;
    operands_.fill(slot, data_for(slot, kind), kPoison);
    Buffer& original = originals_[slot];
    if (!original) original = kernels_.device().allocate(placement.region_bytes);
    kernels_.stream().copy({original.get()}, operands_.region(slot), placement.region_bytes);
  }
}

std::optional<std::string> ProductCheck::check_pass(const Pass& pass, const Run& run) {
  const bool output_is_read = !has_beta() || (pass.beta != 0.0 && !operands_.has(Slot::c));
  const Data undefined{Data::constant, 0, std::numeric_limits<float>::quiet_NaN()};
  const std::uint8_t filler = !has_beta() && pass.kind == Data::uniform ? kPoison : kMarker;
  operands_.fill(output_, output_is_read ? data_for(output_, pass.kind) : undefined, filler);

  if (!product_.is_solve()) sums_of(pass.kind);  // before TRMM overwrites a factor
  run(pass.alpha, pass.beta);
  if (auto fault = wrong_element(pass, sums_of(pass.kind), filler)) return fault;
  return stray_write(filler);
}

std::pair<Factor, Factor> ProductCheck::factors() const {
  if (depth_of(problem_) == 0) return {};
  Factor left{operands_.matrix(product_.left.slot), product_.left.trans};
  if (product_.rule == Rule::inverse) left.matrix.first.base = originals_.at(product_.left.slot).get();
  return {left, {operands_.matrix(product_.right.slot), product_.right.trans}};
}

Address ProductCheck::sums_of(Data::Kind kind) {
  const auto known = sums_.find(kind);
  if (known != sums_.end() && !product_.is_solve()) return {known->second.get()};
  const Buffer sums = known != sums_.end()
                          ? known->second
                          : kernels_.device().allocate(static_cast<Index>(reference_.sums_bytes()));
  const auto [left, right] = factors();
  reference_.multiply(kernels_, left, right, kind == Data::integers, {sums.get()});
  sums_[kind] = sums;
  return {sums.get()};
}

std::optional<std::string> ProductCheck::wrong_element(const Pass& pass, Address sums, std::uint8_t filler) {
  Matrix result = operands_.matrix(output_);
  const Slot before = operands_.has(Slot::c) ? Slot::c : output_;
  const Address bias = problem_.bias ? operands_.matrix(Slot::bias).first : Address{};
  const std::complex<float> alpha(pass.alpha * (problem_.type == Type::e4m3 ? 1.0 * kScaleA * kScaleB : 1.0));
  const std::complex<float> beta(pass.beta);
  Bound bound = exact_bound(problem_);
  if (pass.kind == Data::uniform) {
    bound = random_bound(problem_, product_.rule, std::abs(alpha.real()) + std::abs(alpha.imag()));
    // Integer sums outgrow a reference that is kept in f32.
    if (problem_.type == Type::i8 && kernels_.real() == Type::f32)
      bound = {static_cast<double>(problem_.k) / 32, 4 * unit_roundoff(Type::f32)};
  }
  const auto compare = [&](Index first, Index end) {
    return kernels_.find(
        Step::compare, end - first,
        Inputs(first, end, result, eight_of(filler), operands_.matrix(before), data_for(before, pass.kind),
               bias, sums, reference_.slices(), reference_.slice_size(), static_cast<int>(product_.rule),
               static_cast<int>(problem_.activation), alpha.real(), alpha.imag(), beta.real(), beta.imag(),
               static_cast<float>(bound.absolute), static_cast<float>(bound.relative)));
  };
  if (problem_.gram) result.form = kUnit;  // all but the diagonal
  std::optional<Finding> any = compare(0, result.elements());
  if (!any && problem_.gram) {
    result.form = kLower | kUpper;  // the diagonal alone
    bound = sum_of_squares_bound(problem_, bound, pass.kind == Data::integers);
    any = compare(0, result.elements());
  }
  if (!any) return std::nullopt;

  // Alone this time, so that no other thread's values mix in.
  const Finding fault = compare(any->place, any->place + 1).value_or(*any);
  const Index line = fault.place / result.rows;
  const Index entry = line / result.columns;
  const std::string in_batch =
      result.batch == 1 ? ""
                        : fmt::format(" of matrix {}", problem_.indirect ? result.batch - 1 - entry : entry);
  return fmt::format("{}({}, {}){} is {}, but should be {}",
                     product_.is_solve() ? "A times the result at " : operation_.operand(output_)->name,
                     fault.place % result.rows, line % result.columns, in_batch,
                     number_text(fault.got, result.type), number_text(fault.expected, result.type));
}

std::optional<std::string> ProductCheck::stray_write(std::uint8_t filler) {
  for (const auto& [slot, placement] : operands_.placements()) {
    const Index words = placement.region_bytes / Index{sizeof(Index)};
    const Address original = slot == output_ ? Address{} : Address{originals_.at(slot).get()};
    const std::optional<Finding> fault =
        kernels_.find(Step::scan, words, Inputs(words, operands_.region(slot), original, eight_of(filler)));
    if (!fault) continue;
    return fmt::format("a stray write about {} bytes from the start of {}",
                       fault->place * Index{sizeof(Index)} - placement.matrix.first.offset,
                       operation_.operand(slot)->name);
  }
  return std::nullopt;
}

}  // namespace

Product sided_product(const Problem& problem, Rule rule) {
  const Product::Term a{Slot::a, problem.trans_a};
  const Product::Term b{Slot::b};
  return problem.side == Side::left ? Product{rule, a, b} : Product{rule, b, a};
}

Method product_method(const DeviceInfo& device, const Problem& problem, const Product& product) {
  const Reference reference(device, problem);
  Method method{.make_check =
                    [=](Kernels& kernels, Operands& operands) {
                      return std::make_unique<ProductCheck>(kernels, operands, problem, product);
                    },
                .buffer_bytes = {reference.sums_bytes(), reference.sums_bytes(), reference.working_bytes()}};
  for (const auto& [slot, placement] : placements_of(problem)) {
    if (keeps_original(problem, product, slot))
      method.buffer_bytes.push_back(static_cast<double>(placement.region_bytes));
  }
  return method;
}

}  // namespace tw::check
