#include "blas/core/host_setting.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <utility>

#include "blas/core/guards.hpp"
#include "blas/core/protocol.hpp"
#include "blas/core/thread_limit.hpp"
#include "common/loaded_objects.hpp"
#include "problem/text.hpp"

namespace tw::dropin {
namespace {

struct LoadedObject {
  const char* path = nullptr;      ///< Empty for the program itself.
  unsigned long long unloads = 0;  ///< Of any library, so far. The path may be another's after one.

  bool operator==(const LoadedObject&) const = default;
};

/// `dladdr` would also search the library's symbols, which takes as long as a small call.
LoadedObject object_holding(const void* function) {
  struct Search {
    ElfW(Addr) address;
    LoadedObject found;
  } search{reinterpret_cast<ElfW(Addr)>(function), {}};
  visit_loaded_objects(
      [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
        auto& [address, found] = *static_cast<Search*>(data);
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type == PT_LOAD && address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
            found = {object->dlpi_name, object->dlpi_subs};
        }
        return found.path != nullptr ? 1 : 0;
      },
      &search);
  return search.found;
}

using ThreadCount = int();

/// The first of `symbols` in a loaded library or those that it is linked to.
void* first_symbol_in(const char* path, std::initializer_list<const char*> symbols) {
  const std::unique_ptr<void, int (*)(void*)> library(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), dlclose);
  void* function = nullptr;
  for (const char* symbol : symbols) {
    if (library && function == nullptr) function = dlsym(library.get(), symbol);
  }
  dlerror();  // the program must not find our misses there
  return function;
}

/// It also knows of limits that the program sets as it runs, as threadpoolctl does.
ThreadCount* thread_count_in(const char* path) {
  return reinterpret_cast<ThreadCount*>(first_symbol_in(
      path, {"openblas_get_num_threads", "openblas_get_num_threads64_", "scipy_openblas_get_num_threads",
             "scipy_openblas_get_num_threads64_", "MKL_Get_Max_Threads", "bli_thread_get_num_threads",
             "flexiblas_get_num_threads"}));
}

/// Julia calls libblastrampoline, which passes each call to the library that the program has chosen last.
LoadedObject computing_object(const void* function) {
  using GetForward = const void*(const char* name, int integer_bits, int f2c);
  static thread_local LoadedObject last;
  static thread_local GetForward* get_forward = nullptr;
  const LoadedObject object = object_holding(function);
  if (std::exchange(last, object) != object) {
    void* const found = object.path != nullptr ? first_symbol_in(object.path, {"lbt_get_forward"}) : nullptr;
    get_forward = object_holding(found) == object ? reinterpret_cast<GetForward*>(found) : nullptr;
  }
  for (const int bits : {64, 32}) {
    const LoadedObject chosen =
        get_forward != nullptr ? object_holding(get_forward("dgemm_", bits, 0)) : object;
    if (chosen.path != nullptr && chosen != object) return chosen;
  }
  return object;
}

/// Without its folder, so that every Python environment with the same NumPy shares its wins.
std::string file_and_size(const char* path) {
  std::error_code unknown;
  const std::filesystem::path file =
      std::filesystem::canonical(*path != 0 ? path : "/proc/self/exe", unknown);
  return fmt::format("{} {}", file.filename().string(), file_size(file, unknown));
}

/// A LAPACK is only as fast as the BLAS that it is linked to.
std::string library_with_its_blas(const char* path) {
  const char* const blas = object_holding(first_symbol_in(path, {"dgemm_", "dgemm_64_"})).path;
  return file_and_size(path) + (blas != nullptr && blas != path ? " on " + file_and_size(blas) : "");
}

struct Processor {
  Processor() {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; name.empty() && std::getline(facts, line) && !line.empty();) {
      if (line.starts_with("model name") || line.starts_with("CPU part"))
        name = trimmed(std::string_view(line).substr(line.find(':') + 1));
    }
  }

  std::string name;
};

}  // namespace

HostSetting::HostSetting(const void* function) {
  static thread_local struct {
    LoadedObject object;
    SharedText library;
    ThreadCount* thread_count;
  } last{};
  if (const LoadedObject object = computing_object(function); object != last.object) {
    last = {object, {}, object.path != nullptr ? thread_count_in(object.path) : nullptr};
    if (object.path != nullptr) last.library.set(library_with_its_blas(object.path));
  }
  library = last.library.get();
  const int own_count = last.thread_count != nullptr ? last.thread_count() : 0;
  threads = own_count > 0 ? std::min(own_count, allowed_threads()) : thread_limit();
}

std::string HostSetting::kind() const {
  return fmt::format("{}{}/{}/{}", kHostKindPrefix, of_this_process<Processor>().name, library, threads);
}

}  // namespace tw::dropin
