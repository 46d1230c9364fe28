#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

// A program that is linked to the system's BLAS alone, and looks for anything that a drop-in may have
// changed. Its first argument names a scenario, which prints what it sees.

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*);
extern "C" void dtrsm_(const char*, const char*, const char*, const char*, const int*, const int*,
                       const double*, const double*, const int*, double*, const int*);

using Matrix = std::vector<double>;
using Scenarios = std::map<std::string, std::function<void()>>;

Scenarios process_scenarios();
Scenarios arithmetic_scenarios();
Scenarios driver_scenarios();
Scenarios failure_scenarios();

/// The program's second argument.
int given_number();

/// A B + beta C, for square matrices.
Matrix multiply(int order, const Matrix& a, const Matrix& b, double beta = 0, Matrix c = {});
/// Multiplies ones, and prints `300 ` if all is well.
void make_the_call();
void print_distinct(const Matrix& values);

/// Runs `work` in a fork, and returns the status that it returns.
int in_a_fork(const std::function<int()>& work);
/// The helper that shares memory with this process, or 0.
pid_t find_helper();
