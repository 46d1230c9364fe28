#pragma once

#include <optional>
#include <thread>

#include "profile/reader.hpp"

namespace tw::profile {

/// Oclgrind's OpenCL driver, where it is installed.
std::optional<std::string> find_oclgrind();

/// Oclgrind prints its instruction counts among the program's own output. This takes them out as records,
/// on a thread of its own, and passes the rest on to the descriptor `destination`.
class OclgrindFilter {
 public:
  OclgrindFilter(int destination, RecordVisitor visit);
  /// Waits for the end of the program's output.
  ~OclgrindFilter();
  OclgrindFilter(const OclgrindFilter&) = delete;
  OclgrindFilter& operator=(const OclgrindFilter&) = delete;

  /// To be the program's standard output.
  int input() const { return pipe_[1]; }

 private:
  void run();
  void take_line(std::string_view line);

  int destination_;
  RecordVisitor visit_;
  int pipe_[2] = {};
  std::optional<std::string> kernel_;  ///< Whose counts are being printed.
  double total_ = 0;
  std::thread thread_;
};

}  // namespace tw::profile
