#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace tw::test {

/// Made empty, and removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Writes a file there and returns its path.
  std::string write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// The build folder, found from this program's own path, so that a build can be moved.
std::filesystem::path build_folder();

struct Outcome {
  int status = 0;  ///< 128 plus the signal, for a program that was killed.
  std::string out;
  std::string err;
};

/// Runs a program to its end, with `variables` added to the environment; an empty value unsets one.
Outcome run_program(const std::vector<std::string>& command,
                    const std::map<std::string, std::string>& variables = {});
/// Runs the current test in a new process, under the command `wrapper` if there is one.
Outcome run_this_test_again(std::vector<std::string> wrapper,
                            const std::map<std::string, std::string>& variables = {});
/// Runs `bin/tilewright`.
Outcome run_tilewright(std::vector<std::string> arguments,
                       const std::map<std::string, std::string>& variables = {});

/// The id of the first device of a kind (`cuda`, `opencl_cpu` or `opencl_gpu`), or empty where there is none.
std::string find_device(const std::string& kind);

/// A test that runs once on each kind of device, and is skipped where the machine has no such device.
/// Derive a suite from it, and name that in TW_ON_EVERY_DEVICE.
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  std::string device_id_;
  std::shared_ptr<Device> device_;
};

}  // namespace tw::test

#define TW_ON_DEVICES(Suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__), [](const auto& test) { return test.param; })
#define TW_ON_EVERY_DEVICE(Suite) TW_ON_DEVICES(Suite, "opencl_cpu", "opencl_gpu", "cuda")
