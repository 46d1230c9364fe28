#include "profile/output_file.hpp"

#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "problem/error.hpp"

namespace tw::profile {

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)),
      file_(path_ == "-" ? stdout : std::fopen(path_.c_str(), "ae"),
            path_ == "-" ? std::fflush : std::fclose) {
  require(file_ != nullptr, "cannot write {}: {}", path_, std::strerror(errno));
}

void OutputFile::write(std::string_view text) {
  // This fails only for a pipe or a device, which have nothing to cut off.
  if (!std::exchange(started_, true) && path_ != "-") std::ignore = ftruncate(fileno(file_.get()), 0);
  std::fwrite(text.data(), 1, text.size(), file_.get());
}

void OutputFile::finish() {
  if (std::fflush(file_.get()) != 0 || std::ferror(file_.get()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

std::string json_text(const Cell& value) {
  nlohmann::ordered_json json;
  if (const auto* text = std::get_if<std::string>(&value)) json = *text;
  if (const auto* count = std::get_if<std::int64_t>(&value)) json = *count;
  if (const auto* number = std::get_if<double>(&value)) json = *number;
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace tw::profile
