#pragma once

#include "problem/text.hpp"
#include "support/support.hpp"

namespace tw::test {

/// A folder in which a test links the sources of `subjects`, and runs what it has made.
class Workshop : public testing::Test {
 protected:
  using Variables = std::map<std::string, std::string>;

  Outcome shell(const std::string& command, const Variables& variables = {}) const {
    return run_program({"sh", "-c", "cd \"$0\" && " + command, folder_.path()}, variables);
  }

  void link(const std::string& output, const std::string& source, const std::string& options) const {
    const Outcome linked =
        shell("\"$CC\" -O2 \"$SOURCE\" -o " + output + " -Wl,--no-as-needed,-rpath,\"$PWD\" -L. " + options,
              {{"CC", C_COMPILER}, {"SOURCE", TILEWRIGHT_SOURCE_DIR "/tests/forwarding/subjects/" + source}});
    EXPECT_EQ(linked.status, 0) << linked.err;
  }
  /// libNAME.so, which prints NAME.
  void blas(const std::string& name, const std::string& options = "") const {
    link("lib" + name + ".so", "blas.c", "-shared -fPIC -DNAME='\"" + name + "\"' " + options);
  }
  void user(const std::string& name, const std::string& options) const {
    link("lib" + name + ".so", "user.c", "-shared -fPIC " + options);
  }
  /// The linker's option for a version script.
  std::string versions(const std::string& script) const {
    return " -Wl,--version-script=" + folder_.write("versions.map", script);
  }
  /// With the sanitizers of this build, which cannot come in later.
  void program(const std::string& options = "") const {
    link("program", "program.c",
         (*SANITIZERS != '\0' ? SANITIZERS " -lstdc++" : "") +
             std::string(" -ldl -pthread -Wl,-rpath,\"$PWD\",--disable-new-dtags ") + options);
  }

  std::string run(const std::string& steps, const Variables& variables) const {
    if (!exists(folder_.path() / "program")) program();
    std::string settings;
    for (const auto& [name, value] : variables) settings += std::string(name).append("='") + value + "' ";
    const Outcome outcome = shell(settings + "LD_LIBRARY_PATH=\"$PWD\" ./program " + steps);
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_EQ(outcome.err, "");
    return std::string(trimmed(outcome.out.substr(std::min<std::size_t>(outcome.out.size(), 1))));
  }

  /// All that `run` preloads.
  static Variables preloaded(const std::string& forwarding = "auto") {
    std::string fronts;
    for (const std::string name : {"blas", "cublas", "opencl", "dlsym"}) {
      const std::filesystem::path front = build_folder() / "lib" / ("libtilewright_" + name + ".so");
      if (exists(front)) fronts += front.string() + ':';
    }
    return {{"LD_PRELOAD", fronts}, {"TILEWRIGHT_FORWARD", forwarding}, {"CUDA_VISIBLE_DEVICES", "-1"}};
  }

  TemporaryFolder folder_;
};

}  // namespace tw::test
