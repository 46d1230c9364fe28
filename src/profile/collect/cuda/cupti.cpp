#include "profile/collect/cuda/cupti.hpp"

#include "problem/text.hpp"

namespace tw::profile::cuda {

const SharedLibrary& cupti_library() {
  static const auto* const library = [] {
    const std::string name = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
    std::vector<std::string> paths = {name};
    for (const std::string& root :
         {environment("CUDA_HOME").value_or("/usr/local/cuda"), std::string(TILEWRIGHT_CUDA_ROOT)}) {
      for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"})
        paths.push_back(fmt::format("{}/{}/{}", root, folder, name));
    }
    std::optional<SharedLibrary> found = SharedLibrary::open(paths);
    if (!found) fail(TW_UNSUPPORTED, "cannot find {}: set CUDA_HOME or LD_LIBRARY_PATH", name);
    return new SharedLibrary(*found);
  }();
  return *library;
}

const SharedLibrary& driver_library() {
  static const auto* const library = new std::optional(SharedLibrary::open({"libcuda.so.1"}));
  if (!*library) fail(TW_UNSUPPORTED, "there is no NVIDIA driver");
  return **library;
}

void check(CUptiResult result, const char* function) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    fail(TW_UNSUPPORTED, "this user may not read the GPU's counters (see NVIDIA's ERR_NVGPUCTRPERM)");
  const char* cause = "an unknown error";
  cupti_library().get<decltype(cuptiGetResultString)>("cuptiGetResultString")(result, &cause);
  fail(TW_UNSUPPORTED, "{} gave {}", function, cause);
}

}  // namespace tw::profile::cuda
