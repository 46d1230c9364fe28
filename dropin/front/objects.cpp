#include "front/objects.hpp"

#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "common/loaded_objects.hpp"
#include "front/layout.h"

namespace tw::front {
namespace {

/// The version tables are lists whose entries give the distance to the next.
template <class Entry>
const Entry* after(const void* entry, ElfW(Word) distance) {
  return distance == 0 ? nullptr : reinterpret_cast<const Entry*>(static_cast<const char*>(entry) + distance);
}

struct LoadCounts {
  std::uint64_t loads = 0;
  std::uint64_t unloads = 0;
};

LoadCounts load_counts() {
  LoadCounts counts;
  dropin::visit_loaded_objects(
      [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
        *static_cast<LoadCounts*>(result) = {info->dlpi_adds, info->dlpi_subs};
        return 1;
      },
      &counts);
  return counts;
}

}  // namespace

const ElfW(Dyn) * Object::dynamic() const {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) return at<const ElfW(Dyn)>(segment.p_vaddr);
  }
  return nullptr;
}

ElfW(Addr) Object::value(int tag) const {
  for (const ElfW(Dyn)* entry = dynamic(); entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_ptr;
  }
  return 0;
}

/// The linker has added the base to some of these addresses, and not to others.
template <class Value>
Value* Object::table(int tag) const {
  const ElfW(Addr) address = value(tag);
  return address == 0 ? nullptr : at<Value>(address < base_ ? address : address - base_);
}

const char* Object::text(ElfW(Addr) offset) const { return table<const char>(DT_STRTAB) + offset; }

const ElfW(Phdr) * Object::segment_of(ElfW(Word) type, const void* address) const {
  const ElfW(Addr) offset = reinterpret_cast<ElfW(Addr)>(address) - base_;
  for (const auto& segment : segments_) {
    if (segment.p_type == type && offset - segment.p_vaddr < segment.p_memsz) return &segment;
  }
  return nullptr;
}

bool Object::is_front() const {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_NOTE && holds(at<char>(segment.p_vaddr)) &&
        memmem(at<char>(segment.p_vaddr), segment.p_memsz, TW_NOTE, sizeof TW_NOTE) != nullptr)
      return true;
  }
  return false;
}

bool Object::answers_to(const char* name) const {
  const ElfW(Addr) soname = value(DT_SONAME);
  return std::strcmp(basename(name), soname != 0 ? text(soname) : basename(path_)) == 0;
}

std::span<const Relocation> Object::calls() const {
  return {table<const Relocation>(DT_JMPREL), value(DT_PLTRELSZ) / sizeof(Relocation)};
}

/// Those that name no symbol come first, and are most of them.
std::span<const Relocation> Object::data_references() const {
  return std::span(table<const Relocation>(DT_RELA), value(DT_RELASZ) / sizeof(Relocation))
      .subspan(value(DT_RELACOUNT));
}

/// It reads other objects' data, which the sanitizers would take for a fault.
__attribute__((no_sanitize("address", "thread"))) const char* Object::imported(
    const Relocation& relocation) const {
  const bool is_address = ELF64_R_SYM(relocation.r_info) != 0 && relocation.r_offset % sizeof(void*) == 0;
  return is_address ? *at<const char*>(relocation.r_offset) : nullptr;
}

bool Object::is_weak(const Relocation& relocation) const {
  const Symbol& symbol = table<const Symbol>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
  return ELF64_ST_BIND(symbol.st_info) == STB_WEAK && symbol.st_shndx == SHN_UNDEF;
}

const char* Object::version_of(const Relocation& relocation) const {
  const auto* const versions = table<const ElfW(Half)>(DT_VERSYM);
  const int index = versions != nullptr ? versions[ELF64_R_SYM(relocation.r_info)] & 0x7fff : 0;
  if (index <= VER_NDX_GLOBAL) return nullptr;
  for (const auto* file = table<const ElfW(Verneed)>(DT_VERNEED); file != nullptr;
       file = after<ElfW(Verneed)>(file, file->vn_next)) {
    for (const auto* version = after<ElfW(Vernaux)>(file, file->vn_aux); version != nullptr;
         version = after<ElfW(Vernaux)>(version, version->vna_next)) {
      if ((version->vna_other & 0x7fff) == index) return text(version->vna_name);
    }
  }
  return defined_version(index);  // a library that calls itself
}

const char* Object::oldest_version() const { return defined_version(VER_NDX_GLOBAL + 1); }

const char* Object::defined_version(int index) const {
  for (const auto* version = table<const ElfW(Verdef)>(DT_VERDEF); version != nullptr;
       version = after<ElfW(Verdef)>(version, version->vd_next)) {
    if (version->vd_ndx == index) return text(after<ElfW(Verdaux)>(version, version->vd_aux)->vda_name);
  }
  return nullptr;
}

std::span<Symbol> Object::symbols() const {
  return {table<Symbol>(DT_SYMTAB), table<const Elf32_Word>(DT_HASH)[1]};
}

bool Object::protect(void* start, std::size_t bytes, bool writable) const {
  const ElfW(Word) flags = segment_of(PT_LOAD, start)->p_flags;
  const std::size_t page = getpagesize();
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % page;
  char* const first_page = static_cast<char*>(start) - lead;
  // After relocation, the linker seals the pages that end inside this segment.
  const bool is_sealed = segment_of(PT_GNU_RELRO, first_page + page - 1) != nullptr;
  if ((flags & PF_W) != 0 && !is_sealed) return true;
  return mprotect(first_page, lead + bytes,
                  PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0) | (writable ? PROT_WRITE : 0)) == 0;
}

std::optional<Object> object_at(const void* address) {
  return find_object([address](const Object& object) { return object.holds(address); });
}

Object root_of(Object object) {
  const auto has_loaded_it = [&](const Object& other) {
    return other.position() < object.position() && other.is_linked_to(object);
  };
  while (const std::optional<Object> loader = find_object(has_loaded_it)) object = *loader;
  return object;
}

/// The program and what is preloaded come before libc, and all that is opened later comes after it.
bool is_permanent(const Object& object) {
  const auto libc = find_object([](const Object& other) { return other.answers_to(LIBC_SO); });
  return libc && root_of(object).position() <= libc->position();
}

std::uint64_t load_count() {
  const LoadCounts counts = load_counts();
  return counts.loads + counts.unloads;
}

std::uint64_t unload_count() { return load_counts().unloads; }

}  // namespace tw::front
