// A library that looks names up. With HOOK, one that stands in front of `dlsym`, as some tracers do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef HOOK

void* dlsym(void* scope, const char* name) {
  void* (*next)(void*, const char*) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  if (strcmp(name, "cblas_dasum") == 0) printf("hooked ");
  void* volatile const found = next(scope, name);
  return found;
}

#else

void ask(void* scope, const char* name, const char* version, void** found) {
  *found = version != NULL ? dlvsym(scope, name, version) : dlsym(scope, name);
}

#endif
