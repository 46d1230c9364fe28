#pragma once

#include <functional>

#include "store/database.hpp"

namespace tw {

/// The store that `given` names; without one, TILEWRIGHT_STORE; else the one under the XDG data folder, or in
/// a private temporary folder where that cannot be made.
std::string store_path(const std::optional<std::string>& given);

/// Safe access to a store's file. No connection outlives a call, so it may be shared by threads and used
/// after a fork, and the file may be replaced at any time. Errors name the file.
class StoreFile {
 public:
  explicit StoreFile(std::string path) : path_(std::move(path)) {}
  const std::string& path() const { return path_; }

  /// What `body` returns, or a default value for a store that is missing or empty. It needs no lock and no
  /// right to write. `body` runs again if a writer got in its way.
  template <class Body>
  auto read(const Body& body) const {
    std::invoke_result_t<Body, Database&> result{};
    inspect([&](Database& database) { result = body(database); });
    return result;
  }

  /// Runs `body` in one transaction, making or upgrading the store first.
  void write(const std::function<void(Database&)>& body) const;
  /// Gives unused space back to the file system.
  void compact() const;

 private:
  void inspect(const std::function<void(Database&)>& body) const;

  std::string path_;
};

}  // namespace tw
