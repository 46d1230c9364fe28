#include "measure/peers/cusolver.hpp"

#ifdef TILEWRIGHT_WITH_CUDA
#include "device/cuda/driver.hpp"
#include "device/cuda/toolkit.hpp"
#endif

namespace tw::peers {
namespace {

SharedLibrary open_cusolver_library() {
#ifdef TILEWRIGHT_WITH_CUDA
  // cuSOLVER's major version is one behind its toolkit's.
  const std::string file = fmt::format("libcusolver.so.{}", CUDA_VERSION / 1000 - 1);
  if (const std::optional<SharedLibrary> library = cuda::open_toolkit_library(file)) return *library;
#endif
  fail(TW_UNSUPPORTED, "cannot load libcusolver: install cuSOLVER, and set CUDA_HOME or LD_LIBRARY_PATH");
}

class CusolverPeer final : public Peer {
 public:
  explicit CusolverPeer(Device& device) {
    in_context(device, [&] { cusolver_ = std::make_unique<Cusolver>(device); });
  }

  std::string name() const override { return "cusolver"; }
  std::string version() const override {
    return cuda_library_version(cusolver_->symbol("cusolverGetProperty"));
  }

  std::optional<Contestant> best(const Problem& problem, Trial& trial) override {
    const Routes routes = routes_for(problem);
    if (!routes.cusolver) return std::nullopt;
    return fastest_in_context(cusolver_->device(), trial, [&] { return routes.cusolver(*cusolver_); });
  }

 private:
  std::unique_ptr<Cusolver> cusolver_;
};

}  // namespace

Cusolver::Cusolver(Device& device) : cublas_(device), library_(open_cusolver_library()) {
  void* made = nullptr;
  check_status(call_c<int>(symbol("cusolverDnCreate"), &made));
  handle_.reset(made, library_.get<int(void*)>("cusolverDnDestroy"));
  check_status(call_c<int>(symbol("cusolverDnCreateParams"), &made));
  parameters_.reset(made, library_.get<int(void*)>("cusolverDnDestroyParams"));
}

Contestant Cusolver::on_stream(std::function<void(const Arguments&)> body) const {
  return {[this, body = std::move(body), set_stream = symbol("cusolverDnSetStream")](
              const Arguments& arguments, const Submission& submission) {
    call(set_stream, submission.stream);
    body(arguments);
  }};
}

void Cusolver::check_status(int status) {
  constexpr int kInvalidValue = 3;
  constexpr int kNotSupported = 9;
  if (status == 0) return;
  fail(status == kInvalidValue || status == kNotSupported ? TW_UNSUPPORTED : TW_DEVICE_ERROR,
       "cuSOLVER failed with status {}", status);
}

std::unique_ptr<Peer> open_cusolver(Device& device) {
  require(device.info().can(Capability::cuda_cpp), "cusolver runs on CUDA devices only, and {} is not one",
          device.info().name);
  return std::make_unique<CusolverPeer>(device);
}

}  // namespace tw::peers
