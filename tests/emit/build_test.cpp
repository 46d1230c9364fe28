// `tilewright build` and the installation, as their users meet them.
#include <fstream>

#include "problem/json.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;

std::map<std::string, std::string> files_under(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_file(entry);
  }
  return files;
}

Outcome expect_success(const std::vector<std::string>& command,
                       const std::map<std::string, std::string>& variables = {}) {
  Outcome outcome = run_program(command, variables);
  EXPECT_EQ(outcome.status, 0) << command[0] << '\n' << outcome.out << outcome.err;
  return outcome;
}

class BuildCommand : public testing::Test {
 protected:
  fs::path at(const std::string& name) const { return folder_.path() / name; }

  Outcome build(const std::string& name, std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"build", at(name), "--store", at("store.db"), "--json", "-"});
    return run_tilewright(flags);
  }

  TemporaryFolder folder_;
  const std::string program_ = build_folder() / "bin/tilewright";
  const std::string cpu_ = find_device("opencl_cpu");
};

TEST_F(BuildCommand, RefusesBadFlagsAndOtherPeoplesFolders) {
  for (const char* flag : {"--arch=sm_1", "--backend=hip", "--ops=gemz", "--types=f128", "--transposes=N",
                           "--name=a;b", "--code-object-version=5"}) {
    EXPECT_EQ(build("new", {"--types=f32", flag}).status, 2) << flag;
  }
  EXPECT_EQ(build("new", {"--types=f32", "--arch=gfx942", "--code-object-version=3"}).status, 2);
  EXPECT_EQ(build("new", {"--types=f32", "--arch=gfx942", "--backend=cuda"}).status, 2);
  EXPECT_EQ(build("new", {}).status, 2);  // an empty store
  EXPECT_FALSE(fs::exists(at("new")));

  folder_.write("CMakeLists.txt", "mine");
  EXPECT_EQ(build(".", {"--types=f32"}).status, 2);
  EXPECT_EQ(read_file(at("CMakeLists.txt")), "mine");
}

TEST_F(BuildCommand, SlowOneStoreGivesTheSameBytes) {
  std::vector<std::string> flags = {"--device", cpu_, "--types=f32", "--transposes=NN"};
  EXPECT_GT(Json::parse(build("first", flags).out)["compiled"], 0);
  EXPECT_EQ(Json::parse(build("second", flags).out)["compiled"], 0);
  EXPECT_TRUE(files_under(at("first")) == files_under(at("second")));

  flags.insert(flags.end(), {"--no-merge-files", "--short-names"});
  ASSERT_EQ(build("second", flags).status, 0);
  EXPECT_TRUE(fs::exists(at("second/generated/k1.bin")));
  EXPECT_FALSE(fs::exists(at("second/generated/kernels.bin")));
}

TEST_F(BuildCommand, SlowAFullDiskLeavesTheLastBuildWhole) {
  const std::string command =
      "ulimit -f $2; \"$0\" build \"$1/lib\" --store \"$1/s.db\" --types=f32 --transposes=NN --device " +
      cpu_;
  ASSERT_EQ(run_program({"bash", "-c", command, program_, folder_.path(), "unlimited"}).status, 0);
  for (const char* file : {"lib/CMakeLists.txt", "lib/third_party/xxhash.h"})
    folder_.write(file, "an earlier release's");
  const auto before = files_under(at("lib"));
  const Outcome outcome = run_program({"bash", "-c", command, program_, folder_.path(), "100"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("xxhash.h: File too large"), std::string::npos) << outcome.err;
  EXPECT_TRUE(files_under(at("lib")) == before);
}

TEST_F(BuildCommand, SlowCrossBuildsAmdCodeObjects) {
  if (run_program({"clang-19", "--version"}).status != 0) GTEST_SKIP() << "this machine has no clang-19";
  const std::string shapes =
      folder_.write("shapes.csv", "op,type,activation,m,n,k\ngemm,f16,,64,64,64\ntrsm,f64,,16,16,\n");
  const Outcome outcome = build(
      "amd", {shapes, "--arch=gfx942", "--code-object-version=4", "--transposes=NN", "--no-merge-files"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  Index objects = 0;
  for (const auto& [name, bytes] : files_under(at("amd/generated"))) {
    if (!name.ends_with(".bin")) continue;
    ++objects;
    EXPECT_TRUE(bytes.starts_with("\177ELF\2\1\1\100\2")) << name;  // the HSA ABI, numbered from version 2
    EXPECT_NE(bytes.find("amdgcn-amd-amdhsa--gfx942"), std::string::npos) << name;
  }
  EXPECT_EQ(Json::parse(outcome.out)["compiled"], objects);
}

TEST_F(BuildCommand, SlowAnInstallationServesAnotherProject) {
  const fs::path consumer = TILEWRIGHT_SOURCE_DIR "/tests/emit/consumer";
  expect_success({TILEWRIGHT_CMAKE, "--install", build_folder(), "--prefix", at("staged")});
  fs::rename(at("staged"), at("prefix"));
  const std::string installed = at("prefix/bin/tilewright");
  expect_success({"pkg-config", "--exists", "tilewright"}, {{"PKG_CONFIG_PATH", at("prefix/lib/pkgconfig")}});
  expect_success({installed, "tune", consumer / "shapes.csv", "--candidates=1", "--device", cpu_, "--store",
                  at("store.db")});
  fs::create_directory(at("tuning"));
  expect_success({installed, "store", "export", at("tuning/cpu.yaml"), "--store", at("store.db")});

  // Unoptimised, which halves the time.
  expect_success({TILEWRIGHT_CMAKE, "-GNinja", "-S", consumer, "-B", at("app"),
                  "-DCMAKE_PREFIX_PATH=" + at("prefix").string(), "-DSTORE=" + at("tuning").string(),
                  "-DDEVICE=" + cpu_, "-DTILEWRIGHT_CLIENT=ON"});
  expect_success({TILEWRIGHT_CMAKE, "--build", at("app"), "--parallel", "2"});
  ASSERT_FALSE(HasFailure());
  expect_success({at("app/installed")}, {{"TILEWRIGHT_STORE", at("store.db")}});

  const std::string err = expect_success({at("app/embedded")}, {{"POCL_CACHE_DIR", at("empty")},
                                                                {"TILEWRIGHT_STORE", at("none.db")},
                                                                {"TILEWRIGHT_LOG", at("log")}})
                              .err;
  EXPECT_NE(err.find("tuned, measured"), std::string::npos) << err;
  EXPECT_EQ(Json::parse(read_file(at("log")))["compiled"], false);
  EXPECT_FALSE(fs::exists(at("none.db")));

  const std::string client = at("app/kernels-tilewright/build/kernels_client");
  expect_success({client, "m=100 n=60 k=30", "m=333 n=7 k=129 batch=2"}, {{"TILEWRIGHT_DEVICE", cpu_}});
  const Outcome refused = run_program({client, "type=f32 op=syrk n=8 k=8"}, {{"TILEWRIGHT_DEVICE", cpu_}});
  EXPECT_NE(refused.out.find("built without kernels for syrk"), std::string::npos) << refused.out;

  // Binaries that the driver rejects give way to their source.
  std::string program = read_file(at("app/embedded"));
  for (std::size_t place = 0; (place = program.find("poclbin", place)) != std::string::npos;)
    program[place] = 'x';
  std::ofstream(at("app/embedded"), std::ios::binary) << program;
  expect_success({at("app/embedded")}, {{"TILEWRIGHT_LOG", at("second log")}});
  EXPECT_EQ(Json::parse(read_file(at("second log")))["compiled"], true);
}

TEST_F(BuildCommand, TheManualAndCompletionFollowTheCommands) {
  EXPECT_NE(expect_success({program_, "man-page"}).out.find(R"(\-\-shard I/N)"), std::string::npos);
  const std::string script = folder_.write("completion", expect_success({program_, "completion"}).out);
  const auto completed = [&](const std::string& line) {
    return expect_success(
               {"bash", "-c",
                R"(. "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tilewright; echo "${COMPREPLY[@]}")",
                script, line})
        .out;
  };
  EXPECT_EQ(completed("tilewright sto"), "store\n");
  EXPECT_EQ(completed("tilewright --device cuda store me"), "merge\n");
  EXPECT_EQ(completed("tilewright tune shapes.csv --bu"), "--budget\n");
  EXPECT_EQ(completed("tilewright profile -- ls --ver"), "\n");
}

}  // namespace
}  // namespace tw::test
