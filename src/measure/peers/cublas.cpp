#include "measure/peers/cublas.hpp"

#ifdef TILEWRIGHT_WITH_CUDA
#include "device/cuda/driver.hpp"
#include "device/cuda/toolkit.hpp"
#endif

namespace tw::peers {

#ifdef TILEWRIGHT_WITH_CUDA

SharedLibrary open_cublas_library(std::string_view stem) {
  const std::string file = fmt::format("{}.so.{}", stem, CUDA_VERSION / 1000);
  const std::optional<SharedLibrary> library = cuda::open_toolkit_library(file);
  if (!library)
    fail(TW_UNSUPPORTED, "cannot load {}: install cuBLAS, and set CUDA_HOME or LD_LIBRARY_PATH", file);
  return *library;
}

void in_context(Device& device, const std::function<void()>& work) {
  const cuda::ContextScope scope(static_cast<CUcontext>(device.native_context()));
  work();
}

#else

SharedLibrary open_cublas_library(std::string_view /*stem*/) {
  fail(TW_UNSUPPORTED, "this build has no CUDA back end");
}

void in_context(Device& /*device*/, const std::function<void()>& work) { work(); }

#endif

void check_cublas(int status) {
  constexpr int kInvalidValue = 7;
  constexpr int kArchitectureMismatch = 8;
  constexpr int kNotSupported = 15;
  if (status == 0) return;
  const bool lacks = status == kNotSupported || status == kArchitectureMismatch || status == kInvalidValue;
  fail(lacks ? TW_UNSUPPORTED : TW_DEVICE_ERROR, "cuBLAS failed with status {}", status);
}

std::string cuda_library_version(void* get_property) {
  std::array<int, 3> parts{};  // MAJOR_VERSION, MINOR_VERSION and PATCH_LEVEL
  for (int property = 0; property < 3; ++property) call_c<int>(get_property, property, &parts[property]);
  return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
}

int cuda_type(Type type) {
  //                          none f16 bf16 tf32 f32 f64 c32 c64 i8 e4m3 i32 i64
  constexpr std::array kCodes = {0, 2, 14, 0, 0, 1, 4, 5, 3, 28, 10, 24};
  return kCodes[static_cast<std::size_t>(type)];
}

const void* PointerTables::of(const Arguments& arguments, Slot slot) {
  if (problem_.indirect) return arguments[slot].table;
  Buffer& table = tables_[pointer_at(problem_, arguments, slot)];
  if (table) return table.get();
  std::vector<void*> pointers;
  for (Index entry = 0; entry < problem_.batch; ++entry)
    pointers.push_back(pointer_at(problem_, arguments, slot, entry));
  const auto bytes = static_cast<Index>(std::span(pointers).size_bytes());
  table = device_.allocate(bytes);
  device_.create_stream()->upload({table.get()}, pointers.data(), bytes);
  return table.get();
}

Cublas::Cublas(Device& device)
    : device_(device),
      library_(open_cublas_library("libcublas")),
      workspace_(device.allocate(kCublasWorkspaceBytes)) {
  void* made = nullptr;
  check_cublas(call_c<int>(symbol("cublasCreate_v2"), &made));
  handle_.reset(made, library_.get<int(void*)>("cublasDestroy_v2"));
}

Contestant Cublas::on_stream(std::function<void(const Arguments&)> body) const {
  return {[this, body = std::move(body), set_stream = symbol("cublasSetStream_v2"),
           set_workspace = symbol("cublasSetWorkspace_v2")](const Arguments& arguments,
                                                            const Submission& submission) {
    call(set_stream, submission.stream);  // which drops the workspace
    call(set_workspace, workspace_.get(), std::size_t{kCublasWorkspaceBytes});
    body(arguments);
  }};
}

std::optional<Contestant> fastest_in_context(Device& device, Trial& trial,
                                             const std::function<std::vector<Contestant>()>& list) {
  std::optional<Contestant> fastest;
  in_context(device, [&] { fastest = fastest_of(list(), trial); });
  if (!fastest) return fastest;
  return Contestant{[&device, route = *fastest](const Arguments& arguments, const Submission& submission) {
    in_context(device, [&] { route.run(arguments, submission); });
  }};
}

namespace {

class CublasPeer final : public Peer {
 public:
  explicit CublasPeer(Device& device) {
    in_context(device, [&] { cublas_ = std::make_unique<Cublas>(device); });
  }

  std::string name() const override { return "cublas"; }
  std::string version() const override { return cuda_library_version(cublas_->symbol("cublasGetProperty")); }

  std::optional<Contestant> best(const Problem& problem, Trial& trial) override {
    const Routes routes = routes_for(problem);
    if (!routes.cublas) return std::nullopt;
    return fastest_in_context(cublas_->device(), trial, [&] { return routes.cublas(*cublas_); });
  }

 private:
  std::unique_ptr<Cublas> cublas_;
};

}  // namespace

std::unique_ptr<Peer> open_cublas(Device& device) {
  require(device.info().can(Capability::cuda_cpp), "cublas runs on CUDA devices only, and {} is not one",
          device.info().name);
  return std::make_unique<CublasPeer>(device);
}

}  // namespace tw::peers
