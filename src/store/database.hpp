#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "problem/arithmetic.hpp"

struct sqlite3;
struct sqlite3_stmt;

// SQLite with owners and exceptions. It knows nothing of what a store holds.
namespace tw {

/// Bytes to bind as a blob, not as text.
struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  Statement(sqlite3* connection, std::string_view sql);

  /// Starts afresh, with copies of `values` as ?1, ?2 and so on.
  template <class... Values>
  Statement& with(const Values&... values) {
    restart();
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
    return *this;
  }
  /// Steps to the next row, if there is one.
  bool next();

  std::string text(int column) const;  ///< Reads blobs too.
  Index integer(int column) const;
  std::optional<double> real(int column) const;

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };
  void restart();
  void bind(int position, std::string_view text);
  void bind(int position, Blob blob);
  void bind(int position, Index integer);
  void bind(int position, double real);
  void bind(int position, std::optional<double> real);
  void check(int status) const;

  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

/// A connection. Closing it rolls back what was not committed.
class Database {
 public:
  enum class Access : std::uint8_t {
    unlocked,  ///< Reads with no lock and no look at the journal, so a writer may tear what it sees.
    locked,    ///< Reads between writers, and undoes a dead writer's changes where it may.
    create,    ///< Writes, and makes the file if it is missing.
  };
  Database(const std::string& path, Access access);

  template <class... Values>
  Statement query(std::string_view sql, const Values&... values) {
    Statement statement(connection_.get(), sql);
    statement.with(values...);
    return statement;
  }
  /// Runs one statement, and returns how many rows it changed.
  template <class... Values>
  Index execute(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
    return changes();
  }
  /// The first column of the first row.
  Index integer(std::string_view sql);
  /// Runs several statements that take no values.
  void script(const std::string& sql);
  /// A copy in memory, which holds no file and no lock.
  Database in_memory();

 private:
  Database() = default;
  struct Close {
    void operator()(sqlite3* connection) const;
  };
  Index changes() const;

  std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace tw
