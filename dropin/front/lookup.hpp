#pragma once

#include "front/objects.hpp"

// Finds the function that a reference would have been bound to, had there been no front.
namespace tw::front {

/// One object's use of a name.
struct Reference {
  const char* name = nullptr;
  std::optional<Object> user;
  bool is_linked = false;  ///< Through a relocation, and not through `dlsym`.
  const char* version = nullptr;
  /// The library that had the name in the global scope when the reference was bound, or that has served it.
  const char* provider = nullptr;
};

struct Found {
  void* function = nullptr;
  bool is_lasting = false;  ///< Whether it stays loaded for as long as its user does.
};

/// A copy of the path of the first library after this front in the global scope that has `name`, or null.
const char* global_provider(const char* name);

/// Looks as the dynamic linker does: in the global scope, then in the scope that the user was loaded with.
/// Failing that, in any loaded library, and then in `libraries`: sonames in a row, with an empty one last.
Found look_up(const Reference& reference, const char* libraries);

}  // namespace tw::front
