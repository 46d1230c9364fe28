#include "profile/oclgrind.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cctype>

#include "problem/text.hpp"

namespace tw::profile {

std::optional<std::string> find_oclgrind() {
  for (const char* folder : {"/usr/lib/oclgrind", "/usr/lib64/oclgrind", "/usr/lib", "/usr/local/lib"}) {
    std::string path = std::string(folder) + "/liboclgrind-rt-icd.so";
    if (std::filesystem::exists(path)) return path;
  }
  return std::nullopt;
}

OclgrindFilter::OclgrindFilter(int destination, RecordVisitor visit)
    : destination_(destination), visit_(std::move(visit)) {
  if (pipe2(pipe_, O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  thread_ = std::thread([this] { run(); });
}

OclgrindFilter::~OclgrindFilter() {
  close(pipe_[1]);
  thread_.join();
  close(pipe_[0]);
}

void OclgrindFilter::run() {
  constexpr std::size_t kLongestLine = 1 << 16;
  std::string line;
  char block[4096];
  for (ssize_t size = 0; (size = read(pipe_[0], block, sizeof block)) > 0;) {
    for (const char letter : std::string_view(block, size)) {
      line += letter;
      if (letter != '\n' && line.size() < kLongestLine) continue;
      take_line(line);
      line.clear();
    }
  }
  take_line(line);
}

// A block is a heading, lines such as `1,024 - load global (4,096 bytes)`, and an empty line.
void OclgrindFilter::take_line(std::string_view line) {
  constexpr std::string_view kHeading = "Instructions executed for kernel '";
  const std::size_t heading = line.find(kHeading);
  const std::size_t dash = line.find(" - ");
  if (kernel_ && dash != std::string_view::npos) {
    double count = 0;
    for (const unsigned char digit : line.substr(0, dash))
      count = std::isdigit(digit) ? 10 * count + (digit - '0') : count;
    total_ += count;
    const std::string_view name = line.substr(dash + 3);
    visit_(
        {{.kind = Kind::instructions, .amount = count}, *kernel_, trimmed(name.substr(0, name.find(" (")))});
  } else if (kernel_ && line == "\n") {
    visit_({{.kind = Kind::instructions, .amount = total_}, *kernel_, "all"});
    kernel_.reset();
  } else {
    if (heading != std::string_view::npos) {
      const std::string_view name = line.substr(heading + kHeading.size());
      kernel_ = name.substr(0, name.find('\''));
      total_ = 0;
      line = line.substr(0, heading);
    }
    for (ssize_t written = 0; !line.empty() && (written = write(destination_, line.data(), line.size())) > 0;)
      line.remove_prefix(written);
  }
}

}  // namespace tw::profile
