// Level Zero cannot be told to load a tool, so this is preloaded to notice its start. It holds nothing else,
// because every process that the program starts gets it.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

enum { kSuccess = 0, kUninitialized = 0x78000001 };

static void* function_in(const char* library, const char* name) {
  void* const handle = library != NULL ? dlopen(library, RTLD_LAZY) : NULL;
  return handle != NULL ? dlsym(handle, name) : NULL;
}

static int trace_if_started(int result) {
  if (result != kSuccess) return result;
  void (*const start)(void) =
      function_in(getenv("TILEWRIGHT_PROFILE_COLLECTOR"), "tw_profile_start_level_zero");
  if (start != NULL) start();
  return result;
}

__attribute__((visibility("default"))) int zeInit(uint32_t flags) {
  int (*const real)(uint32_t) = function_in("libze_loader.so.1", "zeInit");
  return real != NULL ? trace_if_started(real(flags)) : kUninitialized;
}

__attribute__((visibility("default"))) int zeInitDrivers(uint32_t* count, void* drivers, void* wanted) {
  int (*const real)(uint32_t*, void*, void*) = function_in("libze_loader.so.1", "zeInitDrivers");
  return real != NULL ? trace_if_started(real(count, drivers, wanted)) : kUninitialized;
}
