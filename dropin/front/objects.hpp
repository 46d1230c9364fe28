#pragma once

#include <dlfcn.h>
#include <link.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

// The programs and libraries in this process, read from their ELF tables in memory.
namespace tw::front {

using Symbol = ElfW(Sym);
using Relocation = ElfW(Rela);

class Object {
 public:
  Object(const dl_phdr_info& info, int position)
      : base_(info.dlpi_addr),
        path_(info.dlpi_name),
        segments_(info.dlpi_phdr, info.dlpi_phnum),
        position_(position) {}

  /// Empty for the program itself.
  const char* path() const { return path_; }
  /// In the order of loading.
  int position() const { return position_; }
  bool holds(const void* address) const { return segment_of(PT_LOAD, address) != nullptr; }
  bool is_front() const;
  const ElfW(Dyn) * dynamic() const;
  ElfW(Addr) base() const { return base_; }

  /// Calls `visit(name)` for each library that it is linked to, until that returns true.
  template <class Visit>
  bool any_needed(const Visit& visit) const {
    for (const ElfW(Dyn)* entry = dynamic(); entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_NEEDED && visit(text(entry->d_un.d_val))) return true;
    }
    return false;
  }
  /// Whether this is the library that the linker means by `name`.
  bool answers_to(const char* name) const;
  bool is_linked_to(const Object& library) const {
    return any_needed([&](const char* name) { return library.answers_to(name); });
  }

  /// Calls `visit(relocation, address)` for each address of a symbol that the linker has filled in, until
  /// that returns true.
  template <class Visit>
  bool any_import(const Visit& visit) const {
    for (const std::span<const Relocation> table : {calls(), data_references()}) {
      for (const Relocation& relocation : table) {
        if (visit(relocation, imported(relocation))) return true;
      }
    }
    return false;
  }
  void** slot_of(const Relocation& relocation) const { return at<void*>(relocation.r_offset); }
  /// Whether the object can do without the symbol.
  bool is_weak(const Relocation& relocation) const;
  /// Null where the reference asks for none.
  const char* version_of(const Relocation& relocation) const;
  /// Null where it defines no versions.
  const char* oldest_version() const;
  /// Only for an object with a DT_HASH table, as fronts have.
  std::span<Symbol> symbols() const;
  const char* address_of(const Symbol& symbol) const { return at<const char>(symbol.st_value); }

  /// Calls `write` with these bytes writable, unless the system refuses that.
  template <class Write>
  void unprotected(void* start, std::size_t bytes, const Write& write) const {
    if (!protect(start, bytes, /*writable=*/true)) return;
    write();
    protect(start, bytes, /*writable=*/false);
  }

 private:
  template <class Value>
  Value* at(ElfW(Addr) offset) const {
    return reinterpret_cast<Value*>(base_ + offset);
  }
  template <class Value>
  Value* table(int tag) const;
  ElfW(Addr) value(int tag) const;
  const char* text(ElfW(Addr) offset) const;
  const char* defined_version(int index) const;
  const ElfW(Phdr) * segment_of(ElfW(Word) type, const void* address) const;
  std::span<const Relocation> calls() const;
  std::span<const Relocation> data_references() const;
  const char* imported(const Relocation& relocation) const;
  bool protect(void* start, std::size_t bytes, bool writable) const;

  ElfW(Addr) base_;
  const char* path_;
  std::span<const ElfW(Phdr)> segments_;
  int position_;
};

/// The first in the order of loading that `accepts`. That runs under the linker's lock, so it may not load.
template <class Accepts>
std::optional<Object> find_object(const Accepts& accepts) {
  struct Search {
    const Accepts& accepts;
    int position = 0;
    std::optional<Object> found;
  } search{accepts};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* state) {
        Search& own = *static_cast<Search*>(state);
        if (const Object object(*info, own.position++); own.accepts(object)) own.found = object;
        return own.found ? 1 : 0;
      },
      &search);
  return search.found;
}

struct Close {
  void operator()(void* handle) const { dlclose(handle); }
};
/// A handle that outlived its search would keep the program from unloading the library.
using Handle = std::unique_ptr<void, Close>;

inline Handle open_if_loaded(const char* path) {
  return Handle(*path != '\0' ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr);
}

std::optional<Object> object_at(const void* address);
/// The object that brought this one in: one that the program opened or preloaded, or the program itself.
Object root_of(Object object);
/// Whether it came with the program, and so can never be unloaded.
bool is_permanent(const Object& object);
/// Grows whenever an object is loaded or unloaded.
std::uint64_t load_count();
/// Grows whenever one is unloaded.
std::uint64_t unload_count();

}  // namespace tw::front
