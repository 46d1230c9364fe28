#pragma once

// How many cores a call on host memory may keep busy.
namespace tw::dropin {

int machine_threads();
/// The cores that this thread may run on.
int allowed_threads();
/// The least of those, OMP_NUM_THREADS, and the like variables of OpenBLAS, MKL and BLIS.
int thread_limit();

/// Binds the CPU devices that this process and its children open from now on. PoCL would use every core.
void limit_cpu_devices(int threads);

}  // namespace tw::dropin
