// host LIBRARY WORD...: loads the client late and locally, as Python does, so cuBLAS is not in the global
// scope.
#include <dlfcn.h>

#include <span>

int main(int argc, char** argv) {
  void* const client = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (client == nullptr) return 1;
  reinterpret_cast<void (*)(std::span<char*>)>(dlsym(client, "follow"))({argv + 2, argv + argc});
}
