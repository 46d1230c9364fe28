#include <nvrtc.h>

#include "device/backends.hpp"
#include "device/cuda/driver.hpp"
#include "device/cuda/toolkit.hpp"
#include "problem/text.hpp"

namespace tw::cuda {
namespace {

struct Nvrtc {
  SharedLibrary library;

  TW_IMPORT(nvrtcVersion);
  TW_IMPORT(nvrtcCreateProgram);
  TW_IMPORT(nvrtcDestroyProgram);
  TW_IMPORT(nvrtcCompileProgram);
  TW_IMPORT(nvrtcGetProgramLogSize);
  TW_IMPORT(nvrtcGetProgramLog);
  TW_IMPORT(nvrtcGetCUBINSize);
  TW_IMPORT(nvrtcGetCUBIN);
};

/// Such as 13000; 0 without a driver.
int driver_version() {
  int version = 0;
  if (const Driver* found = find_driver()) found->cuDriverGetVersion(&version);
  return version;
}

/// A driver loads code from its own major release of NVRTC and older ones.
SharedLibrary find_nvrtc() {
  if (const std::optional<std::string> named = environment(kNvrtcVariable)) {
    if (const auto library = SharedLibrary::open({*named})) return *library;
    fail(TW_COMPILE_FAILED, "cannot load {}, which {} names", *named, kNvrtcVariable);
  }
  constexpr int kOldest = 12;
  const int newest = (driver_version() > 0 ? driver_version() : CUDA_VERSION) / 1000;
  for (int major = newest; major >= kOldest; --major) {
    if (const auto library = open_toolkit_library(fmt::format("libnvrtc.so.{}", major))) return *library;
  }
  fail(TW_COMPILE_FAILED,
       "cannot load libnvrtc.so.{}: install pip's nvidia-cuda-nvrtc, or a CUDA toolkit and set CUDA_HOME",
       newest);
}

SharedLibrary open_nvrtc() {
  SharedLibrary library = find_nvrtc();
  // NVRTC opens its other half by name alone, which finds nothing outside the loader's path.
  const std::filesystem::path folder = file_that_holds(library.get<void>("nvrtcVersion")).parent_path();
  int major = 0;
  int minor = 0;
  library.get<decltype(::nvrtcVersion)>("nvrtcVersion")(&major, &minor);
  SharedLibrary::open({folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)});
  return library;
}

const Nvrtc& nvrtc() {
  static const auto* const functions = new Nvrtc{open_nvrtc()};
  return *functions;
}

class NvrtcCompiler final : public Compiler {
 public:
  // wgmma and setmaxnreg exist only in the architecture-specific target.
  explicit NvrtcCompiler(int sm)
      : architecture_(fmt::format("--gpu-architecture=sm_{}{}", sm, sm == 90 ? "a" : "")) {}

  std::string identity() const override {
    int major = 0;
    int minor = 0;
    nvrtc().nvrtcVersion(&major, &minor);
    return fmt::format("nvrtc {}.{} driver {} {} {}", major, minor, driver_version(), architecture_,
                       kStandard);
  }

  Binary compile(const KernelSource& source) const override {
    nvrtcProgram program = nullptr;
    if (nvrtc().nvrtcCreateProgram(&program, source.text().c_str(), "kernel.cu", 0, nullptr, nullptr) !=
        NVRTC_SUCCESS) {
      fail(TW_COMPILE_FAILED, "NVRTC cannot start on {}", source.file);
    }
    const std::unique_ptr<nvrtcProgram, decltype(Nvrtc::nvrtcDestroyProgram)> owner(
        &program, nvrtc().nvrtcDestroyProgram);

    std::vector options = {architecture_.c_str(), kStandard};
    if (wants_source_lines()) options.push_back("-lineinfo");
    std::size_t size = 0;
    if (nvrtc().nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
      nvrtc().nvrtcGetProgramLogSize(program, &size);
      std::string log(size, '\0');
      nvrtc().nvrtcGetProgramLog(program, log.data());
      fail(TW_COMPILE_FAILED, "cannot compile {}:\n{}", source.file, log.c_str());
    }
    nvrtc().nvrtcGetCUBINSize(program, &size);
    Binary cubin(size, '\0');
    nvrtc().nvrtcGetCUBIN(program, cubin.data());
    return cubin;
  }

 private:
  static constexpr const char* kStandard = "--std=c++20";
  std::string architecture_;
};

}  // namespace

std::string nvrtc_path() { return file_that_holds(reinterpret_cast<void*>(nvrtc().nvrtcVersion)); }

std::unique_ptr<Compiler> make_compiler(int sm) { return std::make_unique<NvrtcCompiler>(sm); }

}  // namespace tw::cuda
