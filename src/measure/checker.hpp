#pragma once

#include "measure/operands.hpp"
#include "measure/reference.hpp"

namespace tw::check {

/// Fills the first copy of every operand with random data that repeated calls leave at its size.
void fill_for_timing(Operands& operands, const Problem& problem);

/// Runs a contestant on known data and judges all that it wrote. References are kept between checks.
class Checker {
 public:
  /// Runs the contestant on the first copy of the operands.
  using Run = std::function<void(std::complex<double> alpha, std::complex<double> beta)>;

  Checker(Kernels& kernels, Operands& operands, const Problem& problem);
  /// The sizes of the buffers that checking allocates.
  static std::vector<double> buffer_bytes(const DeviceInfo& device, const Problem& problem);

  std::optional<std::string> check(const Run& run);

 private:
  struct Pass {
    Data::Kind kind;
    std::complex<double> alpha;
    std::complex<double> beta;
  };

  std::optional<std::string> check_pass(const Pass& pass, const Run& run);
  void fill_inputs(Data::Kind kind);
  std::pair<Factor, Factor> factors() const;
  Address sums_of(Data::Kind kind);
  std::optional<std::string> wrong_element(const Pass& pass, Address sums, std::uint8_t filler);
  std::optional<std::string> stray_write(std::uint8_t filler);

  Kernels& kernels_;
  Operands& operands_;
  Problem problem_;
  Slot output_;
  Reference reference_;
  std::map<Data::Kind, Buffer> sums_;
  /// Each input's region as it was before the call; for TRTRI, the output's.
  std::map<Slot, Buffer> originals_;
};

}  // namespace tw::check
