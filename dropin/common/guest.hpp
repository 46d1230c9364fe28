#pragma once

#include <cfenv>
#include <filesystem>

// For code that runs inside a user's program.
namespace tw::dropin {

/// Keeps a scope of our own work from the program: its `errno` and its floating-point flags are put back, its
/// traps and rounding mode do not apply, and `pthread_cancel` waits until the scope has ended.
class Unnoticed {
 public:
  Unnoticed();
  ~Unnoticed() noexcept(false);  // an asynchronous cancellation that has waited unwinds from here
  Unnoticed(const Unnoticed&) = delete;
  Unnoticed& operator=(const Unnoticed&) = delete;

 private:
  int errno_;
  int cancel_state_ = 0;
  std::fenv_t environment_{};
};

/// The folder of the library or program that holds this code.
std::filesystem::path engine_folder();

}  // namespace tw::dropin
