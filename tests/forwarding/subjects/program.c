// Follows its arguments, which are pairs of a verb and a library or a name.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void Gemm(int, int, int, int64_t, int64_t, int64_t, double, const double*, int64_t, const double*,
                  int64_t, double, double*, int64_t);

static int transpose = 111;
static int64_t lda = 1;

#include "asker.c"  // NOLINT(bugprone-suspicious-include): the program asks as a library does

static __typeof__(ask)* asker = ask;
static const char* wanted = "cblas_dgemm";
static const char* wanted_version = NULL;

static void* multiply(void* gemm) {
  const double a = 2;
  const double b = 3;
  double c = 4;
  dlerror();
  errno = 0;
  ((Gemm*)gemm)(102, transpose, 111, 1, 1, 1, 5, &a, lda, &b, 1, 7, &c, 1);
  if (c != 58 && c != 4) printf("wrong ");
  if (errno != 0 || dlerror() != NULL) printf("disturbed ");
  return NULL;
}

static void* loaded(const char* library) {
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle != NULL) dlclose(handle);
  return handle;
}

static void open_library(const char* library, int flags) {
  if (dlopen(library, flags) == NULL) printf("%s ", dlerror());
}

static void in_threads(void* gemm, int count, int cancels) {
  pthread_t threads[8];
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, (size_t)128 << 10);
  for (int i = 0; i < count; ++i) pthread_create(&threads[i], &small_stack, multiply, gemm);
  for (int i = 0; i < count; ++i) {
    void* result = NULL;
    if (cancels) pthread_cancel(threads[i]);
    pthread_join(threads[i], &result);
    if (result == PTHREAD_CANCELED) printf("cancelled ");
  }
}

static void list_loaded(const char* part) {
  FILE* const maps = fopen("/proc/self/maps", "r");
  int count = 0;
  for (char line[1024]; fgets(line, sizeof line, maps) != NULL;) count += strstr(line, part) != NULL;
  fclose(maps);
  if (count > 0) printf("%s ", part);
}

static void* scope_named(const char* name) {
  if (strcmp(name, "default") == 0) return RTLD_DEFAULT;
  if (strcmp(name, "next") == 0) return RTLD_NEXT;
  return loaded(strcmp(name, "program") == 0 ? NULL : name);
}

/// Prints the library that `dladdr` names and calls a GEMM, or prints that the name is missing.
static void look_up_in(const char* scope_name) {
  void* const scope = scope_named(scope_name);
  void* found = NULL;
  void* again = NULL;
  asker(scope, wanted, wanted_version, &found);
  errno = 0;
  asker(scope, wanted, wanted_version, &again);
  const int changes_errno = errno != 0;
  const char* const error = dlerror();
  if (found == NULL) {
    printf(error != NULL && strstr(error, wanted) != NULL ? "missing " : "silent ");
    return;
  }
  if (changes_errno || error != NULL || again != found) printf("disturbed ");
  Dl_info place;
  void* map = NULL;
  dladdr(found, &place);
  printf("%s ", basename(place.dli_fname));
  dladdr1(found, &place, &map, RTLD_DL_LINKMAP);
  if (place.dli_sname == NULL || strcmp(place.dli_sname, wanted) != 0) printf("renamed ");
  if (strcmp(wanted, "cblas_dgemm") == 0) multiply(found);
}

static void follow(const char* verb, const char* object) {
  if (strcmp(verb, "local") == 0) open_library(object, RTLD_NOW | RTLD_LOCAL);
  if (strcmp(verb, "lazy") == 0) open_library(object, RTLD_LAZY | RTLD_LOCAL);
  if (strcmp(verb, "global") == 0) open_library(object, RTLD_NOW | RTLD_GLOBAL);
  if (strcmp(verb, "close") == 0) dlclose(loaded(object));
  if (strcmp(verb, "replace") == 0) rename("rebuilt.so", object);
  if (strcmp(verb, "mapped") == 0) list_loaded(object);
  if (strcmp(verb, "transpose") == 0) transpose = atoi(object);
  if (strcmp(verb, "lda") == 0) lda = atoll(object);
  if (strcmp(verb, "call") == 0) multiply(dlsym(loaded(object), "call"));
  if (strcmp(verb, "threads") == 0) in_threads(dlsym(loaded(object), "call"), 8, 0);
  if (strcmp(verb, "cancel") == 0) in_threads(dlsym(loaded(object), "call"), 1, 1);
  if (strcmp(verb, "symbol") == 0) multiply(dlsym(RTLD_DEFAULT, object));
  if (strcmp(verb, "asker") == 0) asker = dlsym(loaded(object), "ask");
  if (strcmp(verb, "name") == 0) wanted = object;
  if (strcmp(verb, "version") == 0) wanted_version = object;
  if (strcmp(verb, "ask") == 0) look_up_in(object);
  for (int i = 0; strcmp(verb, "look-up") == 0 && i < 10000; ++i) dlsym(RTLD_DEFAULT, object);
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
  printf("> ");
  for (int i = 1; i + 1 < argc; i += 2) follow(argv[i], argv[i + 1]);
  return 0;
}
