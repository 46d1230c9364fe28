#include "front/engine.hpp"

#include <dlfcn.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "front/objects.hpp"

namespace tw::front {
namespace {

using Path = std::array<char, PATH_MAX>;

/// Where this front's file really lies. The program may have named it through a link, and changed its folder.
bool find_own_file(Path& file) {
  Dl_info own{};
  link_map* map = nullptr;
  Path named{};
  dladdr1(reinterpret_cast<void*>(&open_engine), &own, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  dlinfo(map, RTLD_DI_ORIGIN, named.data());
  const std::size_t length = std::strlen(named.data());
  std::snprintf(&named[length], named.size() - length, "/%s", basename(own.dli_fname));
  return realpath(named.data(), file.data()) != nullptr;
}

void* open_beside_this_front(const char* name) {
  Path file{};
  if (!find_own_file(file)) return nullptr;
  char* const own_name = std::strrchr(file.data(), '/') + 1;
  std::snprintf(own_name, file.data() + file.size() - own_name, "%s", name);
  return dlopen(file.data(), RTLD_NOW | RTLD_LOCAL);
}

}  // namespace

Engine open_engine() {
  constexpr const char* kEngine = "libtilewright_engine.so";
  if (void* const engine = open_beside_this_front(kEngine)) {
    return {reinterpret_cast<decltype(Engine::handler_of)>(dlsym(engine, "tw_engine_handler_of")),
            reinterpret_cast<decltype(Engine::announce)>(dlsym(engine, "tw_engine_announce"))};
  }
  static constinit std::atomic_flag has_warned;
  if (!has_warned.test_and_set())
    std::fprintf(stderr, "tilewright: cannot load %s from the drop-in's folder; forwarding calls\n", kEngine);
  return {};
}

}  // namespace tw::front
