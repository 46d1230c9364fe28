// The open-source peers: OpenBLAS, for its BLAS and its LAPACK, clBLAS and CLBlast.
#include <cstdlib>

#include "measure/peers/level3.hpp"

namespace tw::peers {
namespace {

/// A peer whose routes need nothing but its library.
class LibraryPeer final : public Peer {
 public:
  using Entry = Routes::In<const SharedLibrary> Routes::*;

  LibraryPeer(std::string name, SharedLibrary library, Entry entry)
      : name_(std::move(name)), library_(std::move(library)), entry_(entry) {}

  std::string name() const override { return name_; }

  std::string version() const override {
    if (auto* const config = library_.find<const char*()>("openblas_get_config")) return config();
    void* const routine = library_.get<void>(name_ == "clblas" ? "clblasSetup" : "CLBlastSgemm");
    return canonical(file_that_holds(routine)).filename();
  }

  std::optional<Contestant> best(const Problem& problem, Trial& trial) override {
    const auto routes = routes_for(problem).*entry_;
    return routes ? fastest_of(routes(library_), trial) : std::nullopt;
  }

 private:
  std::string name_;
  SharedLibrary library_;
  Entry entry_;
};

/// OpenBLAS picks its kernels by the CPU's model as it loads, and on a model newer than itself may fall back
/// to SSE3. That would flatter us fourfold.
void ask_for_widest_kernels() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2")) return;
  const char* const avx2 = __builtin_cpu_is("amd") ? "Zen" : "Haswell";
  setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : avx2, /*replace=*/0);
#endif
}

SharedLibrary open_openblas(const DeviceInfo& device) {
  ask_for_widest_kernels();
  const std::optional<SharedLibrary> library = SharedLibrary::open({"libopenblas.so.0", "libopenblas.so"});
  if (!library) fail(TW_UNSUPPORTED, "cannot load OpenBLAS: install libopenblas0, or set LD_LIBRARY_PATH");
  if (device.is_cpu) library->get<void(int)>("openblas_set_num_threads")(device.compute_units);
  return *library;
}

}  // namespace

std::unique_ptr<Peer> open_cblas(Device& device) {
  return std::make_unique<LibraryPeer>("cblas", open_openblas(device.info()), &Routes::cblas);
}

std::unique_ptr<Peer> open_lapack(Device& device) {
  return std::make_unique<LibraryPeer>("lapack", open_openblas(device.info()), &Routes::lapack);
}

void check_clblast(int status) {
  constexpr int kNotImplemented = -1024;
  constexpr int kNoHalfPrecision = -2045;
  constexpr int kNoDoublePrecision = -2044;
  if (status == CL_SUCCESS) return;
  const bool lacks = status == kNotImplemented || status == kNoHalfPrecision || status == kNoDoublePrecision;
  fail(lacks ? TW_UNSUPPORTED : TW_DEVICE_ERROR, "CLBlast failed with status {}", status);
}

std::unique_ptr<Peer> open_clblas(Device& device) {
  require(device.info().can(Capability::opencl_c),
          "clblas runs on OpenCL devices only: choose one with --device");
  const std::optional<SharedLibrary> library = SharedLibrary::open({"libclBLAS.so.2"});
  if (!library) fail(TW_UNSUPPORTED, "cannot load clBLAS: put its folder on LD_LIBRARY_PATH");
  library->get<int()>("clblasSetup")();
  return std::make_unique<LibraryPeer>("clblas", *library, &Routes::clblas);
}

std::unique_ptr<Peer> open_clblast(Device& device) {
  require(device.info().can(Capability::opencl_c),
          "clblast runs on OpenCL devices only: choose one with --device");
  const std::optional<SharedLibrary> library = SharedLibrary::open({"libclblast.so.1", "libclblast.so"});
  if (!library) fail(TW_UNSUPPORTED, "cannot load CLBlast: install libclblast1, or set LD_LIBRARY_PATH");
  return std::make_unique<LibraryPeer>("clblast", *library, &Routes::clblast);
}

}  // namespace tw::peers
