#include "common/guest.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cerrno>

#include "device/shared_library.hpp"

namespace tw::dropin {

Unnoticed::Unnoticed() : errno_(errno) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  std::fegetenv(&environment_);
  std::fesetenv(FE_DFL_ENV);
}

Unnoticed::~Unnoticed() noexcept(false) {
  std::fesetenv(&environment_);
  dlerror();  // a library that we looked for and did not find
  errno = errno_;
  pthread_setcancelstate(cancel_state_, nullptr);
}

std::filesystem::path engine_folder() {
  return file_that_holds(reinterpret_cast<void*>(&engine_folder)).parent_path();
}

}  // namespace tw::dropin
