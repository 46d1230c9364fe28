// How the PyTorch plug-in gets on Python's path. PYTHONPATH would also reach the program's shells, Makefiles
// and pip, and change what they do.

#include <dlfcn.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#include "dlsym/hooks.h"
#include "front/objects.hpp"

namespace tw::front {
namespace {

/// From Python's stable ABI, which every process that can load PyTorch has.
template <class Function>
Function* python(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

bool is_pytorch(void* handle) {
  return handle != RTLD_DEFAULT && handle != RTLD_NEXT &&
         std::strstr(static_cast<const link_map*>(handle)->l_name, "/torch/_C.") != nullptr;
}

void append_to_path(const char* folder) {
  const auto holds_lock = python<int()>("PyGILState_Check");
  if (holds_lock == nullptr || holds_lock() == 0) return;
  void* const path = python<void*(const char*)>("PySys_GetObject")("path");
  void* const entry = python<void*(const char*)>("PyUnicode_DecodeFSDefault")(folder);
  if (path == nullptr || entry == nullptr || python<int(void*, void*)>("PyList_Append")(path, entry) != 0)
    python<void()>("PyErr_Clear")();
  python<void(void*)>("Py_DecRef")(entry);
}

}  // namespace

extern "C" void tw_offer_plug_in(void* handle) {
  const int program_errno = errno;
  const std::optional<Object> own = object_at(_DYNAMIC);
  if (own && is_pytorch(handle)) {
    std::array<char, PATH_MAX> folder{};
    const auto length = static_cast<int>(basename(own->path()) - own->path());
    std::snprintf(folder.data(), folder.size(), "%.*stilewright-torch", length, own->path());
    append_to_path(folder.data());
  }
  errno = program_errno;
}

}  // namespace tw::front
