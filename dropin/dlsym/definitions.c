// Finds symbols without `dlsym`, which is what we are looking for.
#include <stddef.h>
#include <stdint.h>

#include "dlsym/hooks.h"

int tw_compare_names(const char* left, const char* right) {
  while (*left != '\0' && *left == *right) ++left, ++right;
  return (unsigned char)*left - (unsigned char)*right;
}

/// The linker has added the base to some of these addresses, and not to others.
static const void* table_of(ElfW(Addr) base, const ElfW(Dyn) * entry, int tag) {
  while (entry != NULL && entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  if (entry == NULL || entry->d_tag != tag) return NULL;
  return (const void*)(entry->d_un.d_ptr < base ? base + entry->d_un.d_ptr : entry->d_un.d_ptr);
}

/// The numbers of the symbols that may have a name.
typedef struct {
  uint32_t first, end;
} Candidates;

/// A GNU hash table has four counts, a filter, the buckets, and a word for each symbol, which is odd for the
/// last of a bucket.
static Candidates bucket_of(const uint32_t* table, const char* name) {
  const uint32_t bucket_count = table[0];
  const uint32_t first_hashed = table[1];
  const uint32_t* const buckets = (const uint32_t*)((const ElfW(Addr)*)&table[4] + table[2]);
  uint32_t hash = 5381;
  for (; *name != '\0'; ++name) hash = hash * 33 + (unsigned char)*name;
  const uint32_t first = bucket_count != 0 ? buckets[hash % bucket_count] : 0;
  if (first == 0) return (Candidates){0, 0};
  uint32_t last = first;
  while (buckets[bucket_count + last - first_hashed] % 2 == 0) ++last;
  return (Candidates){first, last + 1};
}

void* tw_definition_in(ElfW(Addr) base, const ElfW(Dyn) * dynamic, const char* name) {
  const ElfW(Sym)* const symbols = table_of(base, dynamic, DT_SYMTAB);
  const char* const names = table_of(base, dynamic, DT_STRTAB);
  const uint32_t* const gnu_table = table_of(base, dynamic, DT_GNU_HASH);
  const uint32_t* const old_table = table_of(base, dynamic, DT_HASH);
  const Candidates candidates =
      gnu_table != NULL ? bucket_of(gnu_table, name) : (Candidates){0, old_table != NULL ? old_table[1] : 0};
  for (uint32_t i = candidates.first; i < candidates.end; ++i) {
    if (symbols[i].st_shndx != SHN_UNDEF && tw_compare_names(names + symbols[i].st_name, name) == 0)
      return (void*)(base + symbols[i].st_value);
  }
  return NULL;
}

// These walks need no lock: they end among the objects that came with the program, which never change.

bool tw_is_defined_earlier(const char* name) {
  for (const struct link_map* object = _r_debug.r_map; object->l_ld != _DYNAMIC; object = object->l_next) {
    if (tw_definition_in(object->l_addr, object->l_ld, name) != NULL) return true;
  }
  return false;
}

void* tw_next_definition(const char* name) {
  const struct link_map* object = _r_debug.r_map;
  while (object->l_ld != _DYNAMIC) object = object->l_next;
  void* definition = NULL;
  while (definition == NULL && (object = object->l_next) != NULL)
    definition = tw_definition_in(object->l_addr, object->l_ld, name);
  return definition;
}
