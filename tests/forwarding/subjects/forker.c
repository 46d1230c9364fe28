// Forks while another thread calls BLAS through liba.so. Each child makes a call too.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int Visit(struct dl_phdr_info*, size_t, void*);

static void (*gemm)(int, int, int, int64_t, int64_t, int64_t, double, const double*, int64_t, const double*,
                    int64_t, double, double*, int64_t);
static _Thread_local int is_slow = 0;

static int linger(struct dl_phdr_info* object, size_t size, void* state) {
  (void)object, (void)size, (void)state;
  usleep(2000);
  return 1;
}

/// Makes the other thread spend nearly all its time under the linker's lock.
int dl_iterate_phdr(Visit* visit,
                    void* state) {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  int (*const real)(Visit*, void*) = dlsym(RTLD_NEXT, "dl_iterate_phdr");
  if (is_slow) real(linger, NULL);
  return real(visit, state);
}

static void multiply(void) {
  double x = 1;
  gemm(102, 111, 111, 1, 1, 1, 1, &x, 1, &x, 1, 0, &x, 1);
}

static void* keep_multiplying(void* unused) {
  for (is_slow = 1; is_slow;) multiply();
  return unused;
}

int main(void) {
  dlopen("libone.so", RTLD_NOW | RTLD_GLOBAL);
  gemm = dlsym(dlopen("liba.so", RTLD_NOW), "call");
  multiply();
  pthread_t thread;
  pthread_create(&thread, NULL, keep_multiplying, NULL);
  int status = 0;
  for (int i = 0; i < 10 && status == 0; ++i) {
    usleep(3000);
    if (fork() == 0) {
      alarm(10);
      multiply();
      _exit(0);
    }
    wait(&status);
  }
  _exit(status != 0);
}
