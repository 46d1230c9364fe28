#include "support/support.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "device/backends.hpp"

namespace tw::test {

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "tilewright-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

std::filesystem::path build_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

Outcome run_program(const std::vector<std::string>& command,
                    const std::map<std::string, std::string>& variables) {
  std::vector<std::string> words = {"env"};
  for (const auto& [name, value] : variables) {
    if (value.empty()) words.insert(words.begin() + 1, {"-u", name});
    if (!value.empty()) words.push_back(std::string(name).append("=").append(value));
  }
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const TemporaryFolder folder;
  const std::string out = folder.path() / "out";
  const std::string err = folder.path() / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child)
    throw std::runtime_error("cannot run " + command.front());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

Outcome run_this_test_again(std::vector<std::string> wrapper,
                            const std::map<std::string, std::string>& variables) {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  wrapper.push_back(std::filesystem::canonical("/proc/self/exe"));
  wrapper.push_back(std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name());
  return run_program(wrapper, variables);
}

Outcome run_tilewright(std::vector<std::string> arguments,
                       const std::map<std::string, std::string>& variables) {
  arguments.insert(arguments.begin(), build_folder() / "bin" / "tilewright");
  return run_program(arguments, variables);
}

std::string find_device(const std::string& kind) {
  if (kind == "cuda") return cuda::list().empty() ? "" : "cuda:0";
  const std::vector<DeviceInfo> devices = opencl::list();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].is_cpu == (kind == "opencl_cpu")) return "opencl:" + std::to_string(i);
  }
  return "";
}

void DeviceTest::SetUp() {
  device_id_ = find_device(GetParam());
  if (device_id_.empty()) GTEST_SKIP() << "this machine has no " << GetParam() << " device";
  device_ = open_device(device_id_);
}

}  // namespace tw::test
