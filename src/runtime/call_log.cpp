#include "runtime/call_log.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <mutex>

#include "problem/file_limit.hpp"
#include "problem/json.hpp"
#include "problem/text.hpp"

namespace tw {

CallLog::CallLog() {
  std::string path = environment("TILEWRIGHT_LOG").value_or("");
  if (path.empty()) return;
  for (std::size_t mark = 0; (mark = path.find("%p")) != std::string::npos;) {
    path.replace(mark, 2, std::to_string(getpid()));
  }
  file_.reset(std::fopen(path.c_str(), "ae"));
  if (file_ != nullptr) {
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);  // a line is one write, so lines never interleave
    return;
  }
  static std::once_flag warned;
  std::call_once(warned, [&, cause = errno] {
    std::fprintf(stderr, "tilewright: cannot write the log %s: %s\n", path.c_str(), std::strerror(cause));
  });
}

void CallLog::write(const Problem& problem, std::optional<std::string_view> kernel, std::string_view reason,
                    bool compiled) const {
  Json entry = to_json(problem);
  entry["kernel"] = kernel ? Json(*kernel) : Json();
  entry["reason"] = reason;
  entry["compiled"] = compiled;
  const std::string line = entry.dump() + '\n';
  const NoFileLimitSignal no_signal;
  std::fwrite(line.data(), 1, line.size(), file_.get());
}

}  // namespace tw
