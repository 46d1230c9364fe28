// A damaged or shared store costs at most one warning, and nothing else is lost.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "problem/error.hpp"
#include "samples.hpp"

namespace tw::test {
namespace {

const Problem kStored = gemm_of(64, 64, 64);

pid_t start_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) _exit(body() ? 0 : 1);
  return child;
}

bool child_succeeds(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// Root may write anywhere.
bool become_unprivileged() { return geteuid() != 0 || setuid(65534) == 0; }

class StoreFaults : public StoreTest {
 protected:
  void SetUp() override {
    store_.set_winner(winner_of(kStored));
    store_.keep_binaries({{"key", kSampleDevice.kind(), binary_}});
  }

  /// Uses the store as two handles would.
  void use_as_library() const {
    for (int handle = 0; handle < 2; ++handle) {
      const std::shared_ptr<Catalog> catalog = open_catalog(store_.path());
      catalog->winner(kSampleDevice, kStored);
      catalog->binary("key");
      catalog->keep_binary(kSampleDevice, "other", binary_);
    }
  }

  static Index warnings_of(const std::function<void()>& body) {
    testing::internal::CaptureStderr();
    body();
    return std::ranges::count(testing::internal::GetCapturedStderr(), '\n');
  }

  const Binary binary_ = std::string(20'000, 'k') + std::string(3, '\0');
};

TEST_F(StoreFaults, ACutOrGarbledFileIsLeftAlone) {
  const std::string whole = read_file(store_.path());
  int number = 0;
  for (const std::string& damaged :
       {whole.substr(0, 1), whole.substr(0, 50), whole.substr(0, whole.size() / 2), std::string(9000, 'x'),
        whole.substr(0, 4096) + std::string(whole.size() - 4096, 'x')}) {
    store_ = Store(folder_.write("damaged" + std::to_string(number++), damaged));
    EXPECT_EQ(warnings_of([&] { use_as_library(); }), 1) << number;
    EXPECT_THROW(store_.require_writable(), Error) << number;
    EXPECT_EQ(run_tilewright({"store", "check", "--store", store_.path()}).status, 1) << number;
    EXPECT_EQ(read_file(store_.path()), damaged) << number;
  }
}

TEST_F(StoreFaults, AGarbledBinaryIsNotHandedOut) {
  std::string bytes = read_file(store_.path());
  bytes[bytes.find("kkkkkkkk")] = 'j';
  folder_.write("store.db", bytes);
  const std::shared_ptr<Catalog> catalog = open_catalog(store_.path());
  EXPECT_EQ(warnings_of([&] { EXPECT_FALSE(catalog->binary("key") || catalog->binary("key")); }), 1);
  EXPECT_TRUE(catalog->winner(kSampleDevice, kStored));
  EXPECT_EQ(store_.check().size(), 1);
  catalog->keep_binary(kSampleDevice, "key", binary_);
  EXPECT_EQ(catalog->binary("key"), binary_);
}

TEST_F(StoreFaults, ALaterReleasesStoreIsReadButNeverWritten) {
  Database(store_.path(), Database::Access::create).script("PRAGMA user_version = 999");
  const std::string before = read_file(store_.path());
  EXPECT_EQ(warnings_of([&] { use_as_library(); }), 1);
  EXPECT_TRUE(open_catalog(store_.path())->winner(kSampleDevice, kStored));
  EXPECT_EQ(read_file(store_.path()), before);
}

TEST_F(StoreFaults, AnotherProgramsDatabaseIsLeftAlone) {
  store_ = Store(path_of("other.db"));
  Database(store_.path(), Database::Access::create).script("CREATE TABLE notes (text)");
  const std::string before = read_file(store_.path());
  EXPECT_EQ(warnings_of([&] { use_as_library(); }), 1);
  EXPECT_EQ(read_file(store_.path()), before);
}

TEST_F(StoreFaults, ManyProcessesShareANewStore) {
  constexpr int kProcesses = 8;
  constexpr int kEach = 5;
  const std::string path = path_of("new/store.db");
  const std::shared_ptr<Catalog> catalog = open_catalog(path);
  const std::jthread busy([&](const std::stop_token& stop) {  // forks come in the middle of its reads
    while (!stop.stop_requested()) {
      store_.winners();
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  });
  std::array<pid_t, kProcesses> children{};
  for (int process = 0; process < kProcesses; ++process) {
    children[process] = start_child([&] {
      for (int i = 0; i < kEach; ++i) {
        const std::string key = std::to_string(process * kEach + i);
        catalog->keep_binary(kSampleDevice, key, binary_ + key);
        if (catalog->binary(key) != binary_ + key) return false;
      }
      return true;
    });
  }
  for (const pid_t child : children) EXPECT_TRUE(child_succeeds(child));
  EXPECT_EQ(Store(path).binaries().size(), kProcesses * kEach);
  EXPECT_TRUE(Store(path).check().empty());
}

TEST_F(StoreFaults, ReadersNeedNoLock) {
  Database holder(store_.path(), Database::Access::create);
  holder.script("BEGIN EXCLUSIVE");
  EXPECT_EQ(open_catalog(store_.path())->binary("key"), binary_);
}

TEST_F(StoreFaults, ReadersNeverSeeHalfOfALongWrite) {
  Database writer(store_.path(), Database::Access::create);
  writer.script(
      "PRAGMA cache_size = 1; BEGIN; DELETE FROM winners; UPDATE binaries SET bytes = zeroblob(1000000)");
  EXPECT_EQ(store_.winners().size(), 1);
}

TEST_F(StoreFaults, AKilledWriterLeavesTheLastCommit) {
  child_succeeds(start_child([&] {
    Database database(store_.path(), Database::Access::create);
    database.script(
        "PRAGMA cache_size = 1; BEGIN; DELETE FROM winners; UPDATE binaries SET bytes = zeroblob(1000000)");
    return raise(SIGKILL) == 0;
  }));
  ASSERT_TRUE(std::filesystem::exists(store_.path() + "-journal"));

  using std::filesystem::perms;
  std::filesystem::permissions(folder_.path(), static_cast<perms>(0555));
  std::filesystem::permissions(store_.path(), static_cast<perms>(0444));
  EXPECT_TRUE(child_succeeds(start_child([&] {  // a reader with no right to undo the write
    return become_unprivileged() && store_.winners().size() == 1 && store_.binary("key")->bytes == binary_;
  })));
  std::filesystem::permissions(folder_.path(), perms::owner_all);
  std::filesystem::permissions(store_.path(), perms::owner_all);

  ASSERT_TRUE(std::filesystem::exists(store_.path() + "-journal"));
  EXPECT_TRUE(open_catalog(store_.path())->winner(kSampleDevice, kStored));
  EXPECT_TRUE(store_.check().empty());
}

TEST_F(StoreFaults, AReadOnlyFolderStillServes) {
  using std::filesystem::perms;
  std::filesystem::permissions(folder_.path(), static_cast<perms>(0555));
  const auto use = [&] {
    if (!become_unprivileged()) return false;
    use_as_library();
    return open_catalog(store_.path())->binary("key") == binary_;
  };
  EXPECT_EQ(warnings_of([&] { EXPECT_TRUE(child_succeeds(start_child(use))); }), 1);
  std::filesystem::permissions(folder_.path(), perms::owner_all);
}

TEST_F(StoreFaults, AFullDiskLosesNothing) {
  const auto use = [&] {
    const rlim_t bytes = std::filesystem::file_size(store_.path());
    const rlimit limit{bytes, bytes};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
    use_as_library();
    return open_catalog(store_.path())->binary("key") == binary_;
  };
  EXPECT_EQ(warnings_of([&] { EXPECT_TRUE(child_succeeds(start_child(use))); }), 1);
  EXPECT_FALSE(store_.binary("other"));
  EXPECT_TRUE(store_.check().empty());
}

TEST_F(StoreFaults, WithNoUsableHomeTheStoreGoesToAPrivateFolder) {
  const Outcome listed = run_tilewright(
      {"store", "list"},
      {{"HOME", store_.path()}, {"XDG_DATA_HOME", ""}, {"TILEWRIGHT_STORE", ""}, {"TMPDIR", folder_.path()}});
  const std::string expected = path_of("tilewright-" + std::to_string(geteuid()));
  EXPECT_TRUE(listed.out.starts_with(expected + "/store.db")) << listed.out << listed.err;
  EXPECT_EQ(std::filesystem::status(expected).permissions(), std::filesystem::perms::owner_all);
}

}  // namespace
}  // namespace tw::test
