#include <nvrtc.h>

#include "device/backends.hpp"
#include "device/cuda/driver.hpp"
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
SharedLibrary open_nvrtc() {
  constexpr int kOldest = 12;
  const int newest = (driver_version() > 0 ? driver_version() : CUDA_VERSION) / 1000;
  const std::string toolkit = environment("CUDA_HOME").value_or("/usr/local/cuda");
  std::vector<std::string> names;
  for (int major = newest; major >= kOldest; --major) {
    names.push_back(fmt::format("libnvrtc.so.{}", major));
    names.push_back(fmt::format("{}/lib64/libnvrtc.so.{}", toolkit, major));
  }
  const std::optional<SharedLibrary> library = SharedLibrary::open(names);
  if (!library) {
    fail(TW_COMPILE_FAILED, "cannot load libnvrtc.so.{}: install NVRTC, and set CUDA_HOME or LD_LIBRARY_PATH",
         newest);
  }
  return *library;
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

std::unique_ptr<Compiler> make_compiler(int sm) { return std::make_unique<NvrtcCompiler>(sm); }

}  // namespace tw::cuda
