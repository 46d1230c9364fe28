#include "tune/amd_compiler.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw {
namespace {

/// Unlike a pipe it never fills, and unlike a temporary file it is gone when a worker is killed.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = "") : descriptor_(memfd_create("tilewright", MFD_CLOEXEC)) {
    if (pwrite(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
      fail(TW_COMPILE_FAILED, "cannot make a file for clang: {}", std::strerror(errno));
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  std::string contents() const {
    std::string bytes(lseek(descriptor_, 0, SEEK_END), '\0');
    if (pread(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
      fail(TW_COMPILE_FAILED, "cannot read clang's output: {}", std::strerror(errno));
    return bytes;
  }

 private:
  int descriptor_;
};

/// Returns its standard output. An Error says that it could not do the `job`.
std::string run_clang(std::vector<std::string> words, const std::string& input, const std::string& job) {
  words.insert(words.begin(), environment("TILEWRIGHT_CLANG").value_or("clang-19"));
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const std::array<MemoryFile, 3> streams = {MemoryFile(input), MemoryFile(), MemoryFile()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(streams); ++i)
    posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor(), i);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    fail(TW_COMPILE_FAILED, "cannot run {} ({}): AMD targets need clang-19 and lld-19, or TILEWRIGHT_CLANG",
         words[0], std::strerror(failure));
  }
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0)
    fail(TW_COMPILE_FAILED, "{} cannot {}:\n{}", words[0], job, trimmed(streams[STDERR_FILENO].contents()));
  return streams[STDOUT_FILENO].contents();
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
