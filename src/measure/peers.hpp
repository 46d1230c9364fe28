#pragma once

#include "measure/trial.hpp"

namespace tw {

/// Another BLAS or LAPACK, opened at run time to be measured against. It must outlive its contestants.
class Peer {
 public:
  virtual ~Peer() = default;
  /// `cublas`, `cusolver`, `clblas`, `clblast`, `cblas` or `lapack`.
  virtual std::string name() const = 0;
  /// As the library reports it, else the name of its file.
  virtual std::string version() const = 0;
  /// The peer's fastest way to compute the trial's problem, or nothing where it lacks the operation.
  virtual std::optional<Contestant> best(const Problem& problem, Trial& trial) = 0;
};

/// Throws an Error that says what to install, or that the peer does not run on this device.
std::unique_ptr<Peer> open_peer(const std::string& name, Device& device);
/// What users of this device would call otherwise (cuBLAS and cuSOLVER, CLBlast on another GPU, OpenBLAS on a
/// CPU), or null where that is not installed.
std::unique_ptr<Peer> open_vendor(Device& device);

}  // namespace tw
