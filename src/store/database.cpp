#include "store/database.hpp"

#include <sqlite3.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "problem/error.hpp"

namespace tw {
namespace {

constexpr int kReaderPatienceMs = 1'000;
constexpr int kWriterPatienceMs = 20'000;

[[noreturn]] void throw_last_error(sqlite3* connection) {
  switch (sqlite3_extended_errcode(connection)) {  // where SQLite's own words hide the cause
    case SQLITE_READONLY_DIRECTORY:
      throw Error(TW_STORE_ERROR, "its folder is read-only");
    case SQLITE_READONLY:
    case SQLITE_READONLY_ROLLBACK:
      throw Error(TW_STORE_ERROR, "it is read-only");
    case SQLITE_CANTOPEN:
      if (const int cause = sqlite3_system_errno(connection); cause != 0 && cause != ENOENT)
        throw Error(TW_STORE_ERROR, std::strerror(cause));
      [[fallthrough]];
    default:
      throw Error(TW_STORE_ERROR, sqlite3_errmsg(connection));
  }
}

std::string uri_of(const std::string& path) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).string()) {
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", int{c}) : std::string(1, c);
  }
  return uri;
}

}  // namespace

Statement::Statement(sqlite3* connection, std::string_view sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection, sql.data(), static_cast<int>(sql.size()), &prepared, nullptr) !=
      SQLITE_OK)
    throw_last_error(connection);
  statement_.reset(prepared);
}

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

void Statement::check(int status) const {
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
    throw_last_error(sqlite3_db_handle(statement_.get()));
}

void Statement::restart() { sqlite3_reset(statement_.get()); }

bool Statement::next() {
  const int status = sqlite3_step(statement_.get());
  check(status);
  return status == SQLITE_ROW;
}

// SQLite takes a null pointer for NULL, which an empty view may have.
void Statement::bind(int position, std::string_view text) {
  check(sqlite3_bind_text64(statement_.get(), position, text.empty() ? "" : text.data(), text.size(),
                            SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int position, Blob blob) {
  check(sqlite3_bind_blob64(statement_.get(), position, blob.bytes.empty() ? "" : blob.bytes.data(),
                            blob.bytes.size(), SQLITE_TRANSIENT));
}

void Statement::bind(int position, Index integer) {
  check(sqlite3_bind_int64(statement_.get(), position, integer));
}

void Statement::bind(int position, double real) {
  check(sqlite3_bind_double(statement_.get(), position, real));
}

void Statement::bind(int position, std::optional<double> real) {
  if (real) return bind(position, *real);
  check(sqlite3_bind_null(statement_.get(), position));
}

std::string Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_.get(), column));
}

Index Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::optional<double> Statement::real(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(statement_.get(), column);
}

Database::Database(const std::string& path, Access access) {
  const bool unlocked = access == Access::unlocked;
  const int flags = SQLITE_OPEN_URI | (unlocked ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                    (access == Access::create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2((uri_of(path) + (unlocked ? "?immutable=1" : "")).c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) throw_last_error(opened);
  sqlite3_busy_timeout(opened, access == Access::create ? kWriterPatienceMs : kReaderPatienceMs);
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Index Database::integer(std::string_view sql) {
  Statement statement = query(sql);
  return statement.next() ? statement.integer(0) : 0;
}

void Database::script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    throw_last_error(connection_.get());
}

Database Database::in_memory() {
  Database copy;
  sqlite3* opened = nullptr;
  sqlite3_open(":memory:", &opened);
  copy.connection_.reset(opened);
  sqlite3_backup* const backup = sqlite3_backup_init(opened, "main", connection_.get(), "main");
  if (backup == nullptr) throw_last_error(opened);
  sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK) throw_last_error(opened);
  return copy;
}

Index Database::changes() const { return sqlite3_changes(connection_.get()); }

}  // namespace tw
