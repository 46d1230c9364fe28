#pragma once

// This library stands in front of `dlsym`. For a routine that we serve, it hands out a stub whose target is
// the function that `dlsym` has found. Every other look-up goes on to the C library as if it had come
// straight there.
//
// Sanitizers and allocators call `dlsym` before they can serve `malloc` or `strcmp`, and before any
// constructor has run. So the C files, which all look-ups pass, call no function of another library. The C++
// files see only served names, and that of PyTorch's module.

#include <link.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

// definitions.c

/// Negative, zero or positive, as from `strcmp`.
int tw_compare_names(const char* left, const char* right);
/// What one object itself exports under a name, or null.
void* tw_definition_in(ElfW(Addr) base, const ElfW(Dyn) * dynamic, const char* name);
/// Whether an object that comes before this library in the global scope exports the name.
bool tw_is_defined_earlier(const char* name);
/// The first definition after this library.
void* tw_next_definition(const char* name);

// hooks.c

/// Our own copy of the name, if we serve it. Else null.
const char* tw_served_name(const char* name);

// answers.cpp

/// Whether the look-up of a served name is ours to answer.
bool tw_answers(void* handle, const char* name, bool has_version, const void* caller);
void* tw_answer_dlsym(void* handle, const char* name);
void* tw_answer_dlvsym(void* handle, const char* name, const char* version);

// python.cpp

/// Python is about to start an extension module named `_C`. If that is PyTorch's, this puts the plug-in's
/// folder at the end of `sys.path`, where `import torch` will look for entry points.
void tw_offer_plug_in(void* handle);

// handouts.cpp

/// A stub that stands for `function`, and the same one each time. Without one to spare, `function` itself.
void* tw_hand_out(void* function, const char* name);
/// Where the call of a stub goes on.
void* tw_route_stub(int number);
/// The function that a stub stands for. Any other address stays as it is.
const void* tw_behind_stub(const void* address);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
