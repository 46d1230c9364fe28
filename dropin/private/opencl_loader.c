// Stands in for a link to the OpenCL loader. That would bring one into a program that uses none, or that is
// about to load its own.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { kPlatformNotFound = -1001 };

// The functions that we call have up to fourteen integers or pointers as arguments, and spare ones do no
// harm.
typedef intptr_t Word;
typedef Word Function(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

/// The program's own loader or tracer, else the system's loader.
static Function* find(const char* name) {
  void* const program = dlopen(NULL, RTLD_LAZY);
  Function* function = (Function*)dlsym(program, name);
  void* const loader = function == NULL ? dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL) : NULL;
  if (loader != NULL) function = (Function*)dlsym(loader, name);
  dlerror();
  return function;
}

#define TW_FUNCTION(name)                                                                                   \
  Word name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, \
            Word m, Word n) {                                                                               \
    static Function* _Atomic known;                                                                         \
    Function* function = known;                                                                             \
    if (function == NULL) known = function = find(#name);                                                   \
    return function != NULL ? function(a, b, c, d, e, f, g, h, i, j, k, l, m, n) : (Word)kPlatformNotFound; \
  }

// The linker drops those that we do not call.
#include "opencl_functions.inc"
