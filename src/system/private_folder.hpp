#pragma once

#include <cstdlib>
#include <filesystem>

namespace tw {

/// A new folder under TMPDIR that only we can enter. It is removed with its contents.
class PrivateFolder {
 public:
  PrivateFolder() {
    std::string name = absolute(std::filesystem::temp_directory_path() / "tilewright-XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    path_ = name;
  }
  ~PrivateFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace tw
