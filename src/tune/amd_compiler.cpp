#include "tune/amd_compiler.hpp"

#include "problem/error.hpp"
#include "problem/text.hpp"
#include "system/process.hpp"

namespace tw {
namespace {

/// Returns its standard output. An Error says that it could not do the `job`.
std::string run_clang(std::vector<std::string> words, const std::string& input, const std::string& job) {
  words.insert(words.begin(), environment("TILEWRIGHT_CLANG").value_or("clang-19"));
  Captured clang;
  try {
    clang = capture({words}, input);
  } catch (const Error& error) {
    fail(TW_COMPILE_FAILED, "{}; AMD targets need clang-19 and lld-19, or TILEWRIGHT_CLANG", error.what());
  }
  if (clang.status.code != 0)
    fail(TW_COMPILE_FAILED, "{} cannot {}:\n{}", words[0], job, trimmed(clang.errors));
  return std::move(clang.output);
}

class AmdCompiler final : public Compiler {
 public:
  explicit AmdCompiler(std::vector<std::string> options) : options_(std::move(options)) {}

  std::string identity() const override {
    std::string text = fmt::format(
        "clang {} {}", trimmed(run_clang({"-dumpversion"}, "", "tell its version")), digest(built_ins_));
    for (const std::string& option : options_) text += ' ' + option;
    return text;
  }

  Binary compile(const KernelSource& source) const override {
    std::vector<std::string> words = options_;
    words.insert(words.end(), {"-x", "cl", "-", "-o", "-"});
    return run_clang(words, built_ins_ + source.text(), "compile " + source.file);
  }

 private:
  std::vector<std::string> options_;
  std::string built_ins_ = KernelSource{"opencl/amdgcn.h"}.text();
};

}  // namespace

std::unique_ptr<Compiler> make_amd_compiler(const std::string& target, int code_object_version,
                                            const std::string& options) {
  std::vector<std::string> words = {"--target=amdgcn-amd-amdhsa",
                                    "-mcpu=" + target,
                                    fmt::format("-mcode-object-version={}", code_object_version),
                                    "-nogpulib",
                                    "-cl-std=CL1.2",
                                    "-D__OPENCL_VERSION__=120",  // a driver's job, not the compiler's
                                    "-O3",
                                    "-w"};
  for (const std::string_view option : split(options, ' ')) {
    if (!option.empty()) words.emplace_back(option);
  }
  return std::make_unique<AmdCompiler>(std::move(words));
}

}  // namespace tw
