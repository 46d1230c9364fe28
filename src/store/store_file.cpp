#include "store/store_file.hpp"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>

#include "problem/error.hpp"
#include "problem/text.hpp"
#include "store/schema.hpp"
#include "system/private_folder.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr int kReadAttempts = 8;

/// SQLite's record of its file locks must not cross a fork, so a fork waits for the open connection to close.
std::mutex& connection_mutex() {
  static std::mutex* const mutex = [] {
    const auto unlock = [] { connection_mutex().unlock(); };
    pthread_atfork([] { connection_mutex().lock(); }, unlock, unlock);
    return new std::mutex;
  }();
  return *mutex;
}

/// Holds that mutex. A merge reads other stores in the middle of its write, so a thread may nest these.
class ConnectionLock {
 public:
  ConnectionLock() {
    if (depth_++ == 0) connection_mutex().lock();
  }
  ~ConnectionLock() {
    if (--depth_ == 0) connection_mutex().unlock();
  }
  ConnectionLock(const ConnectionLock&) = delete;
  ConnectionLock& operator=(const ConnectionLock&) = delete;

 private:
  static inline thread_local int depth_ = 0;
};

fs::path journal_of(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored) += "-journal";
}

/// Equal before and after a read only if no writer was at work in between.
struct FileState {
  bool has_journal = false;
  ino_t inode = 0;
  off_t bytes = 0;
  std::pair<time_t, long> modified;

  explicit FileState(const std::string& path) {
    std::error_code ignored;
    has_journal = fs::exists(journal_of(path), ignored);
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return;
    inode = status.st_ino;
    bytes = status.st_size;
    modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }
  bool operator==(const FileState&) const = default;
};

Database connect_to_store(const std::string& path, Database::Access access) {
  // SQLite would take a file of one byte for an empty one, and write over it.
  if (FileState(path).bytes == 1) fail(TW_STORE_ERROR, "file is not a database");
  return {path, access};
}

/// Runs `body` on a store that has tables, and returns what it threw.
std::optional<std::string> try_reading(const std::string& path, Database::Access access,
                                       const std::function<void(Database&)>& body) {
  try {
    Database database = connect_to_store(path, access);
    database.script("BEGIN");
    if (schema_version(database) > 0) body(database);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

/// A write that was cut short is undone from its journal. Without the right or the lock to do that in place,
/// it is done in a copy, which is kept for as long as the file stays as it is. Nothing if the file has moved
/// on.
Database* last_commit_of(const std::string& path, const FileState& state) {
  static auto* const kept = new std::optional<std::tuple<std::string, FileState, Database>>;
  if (!*kept || std::get<std::string>(**kept) != path || std::get<FileState>(**kept) != state) {
    const PrivateFolder folder;
    const fs::path copy = folder.path() / "store";
    // The journal comes second: it has the old bytes of every page before that page changes.
    for (const auto& [from, to] :
         {std::pair(fs::path(path), copy), {journal_of(path), copy.string() + "-journal"}}) {
      fs::copy_file(from, to);
      fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
    }
    if (FileState(path) != state) return nullptr;
    kept->emplace(path, state, Database(copy, Database::Access::locked).in_memory());
  }
  return &std::get<Database>(**kept);
}

/// One attempt at a consistent read. It fails only if a writer was at work meanwhile.
bool read_consistently(const std::string& path, const std::function<void(Database&)>& body) {
  const FileState before(path);
  std::optional<std::string> failure;
  if (!before.has_journal) {
    failure = try_reading(path, Database::Access::unlocked, body);
    if (!failure && before == FileState(path)) return true;
  }
  if (!try_reading(path, Database::Access::locked, body)) return true;
  if (before != FileState(path)) return false;
  if (failure) throw Error(TW_STORE_ERROR, *failure);
  try {
    Database* const database = last_commit_of(path, before);
    if (database != nullptr && schema_version(*database) > 0) body(*database);
    return database != nullptr;
  } catch (const std::system_error& error) {
    if (before != FileState(path)) return false;
    fail(TW_STORE_ERROR, "a write to it was cut short, and undoing that in a copy failed: {}", error.what());
  }
}

bool can_create(const fs::path& file) {
  std::error_code ignored;
  fs::path folder = file.parent_path();
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  // `access` tells root that it may write anywhere, even under /proc.
  const bool read_only = (fs::status(folder, ignored).permissions() & fs::perms(0222)) == fs::perms::none;
  return fs::is_directory(folder, ignored) && !read_only && access(folder.c_str(), W_OK | X_OK) == 0;
}

/// Others could plant kernels in a folder that is theirs, or open to them.
fs::path private_temporary_folder() {
  fs::path folder =
      fs::path(environment("TMPDIR").value_or("/tmp")) / fmt::format("tilewright-{}", geteuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    fail(TW_STORE_ERROR, "there is no home folder for the store, and {} is not a private folder",
         folder.string());
  }
  return folder;
}

}  // namespace

std::string store_path(const std::optional<std::string>& given) {
  if (given) return *given;
  if (const auto named = environment("TILEWRIGHT_STORE")) return *named;
  fs::path data = environment("XDG_DATA_HOME").value_or("");
  if (!data.is_absolute()) data = fs::path(environment("HOME").value_or("")) / ".local/share";
  const fs::path file = data / "tilewright/store.db";
  std::error_code ignored;
  if (file.is_absolute() && (fs::exists(file, ignored) || can_create(file))) return file;
  return private_temporary_folder() / "store.db";
}

void StoreFile::inspect(const std::function<void(Database&)>& body) const {
  if (access(path_.c_str(), F_OK) != 0 && errno != EACCES) return;
  const ConnectionLock lock;
  try {
    for (int attempt = 0; attempt < kReadAttempts; ++attempt) {
      if (read_consistently(path_, body)) return;
    }
    fail(TW_STORE_ERROR, "a writer keeps it busy");
  } catch (const Error& error) {
    fail(TW_STORE_ERROR, "cannot read the store {}: {}", path_, error.what());
  }
}

void StoreFile::write(const std::function<void(Database&)>& body) const {
  const ConnectionLock lock;
  try {
    std::error_code ignored;  // opening reports it
    fs::create_directories(fs::path(path_).parent_path(), ignored);
    Database database = connect_to_store(path_, Database::Access::create);
    database.script("BEGIN IMMEDIATE");
    migrate(database);
    body(database);
    database.script("COMMIT");
  } catch (const Error& error) {
    fail(error.status(), "cannot write to the store {}: {}", path_, error.what());
  }
}

void StoreFile::compact() const {
  const ConnectionLock lock;
  connect_to_store(path_, Database::Access::create).script("VACUUM");
}

}  // namespace tw
