#pragma once

#include <cusolverDn.h>

#include <cstdlib>
#include <iostream>

// What the routines of the mock cuSOLVER share.

/// Returns "invalid value" for a negative order.
template <class Status = cusolverStatus_t>
Status print(const char* routine, std::int64_t order, auto... arguments) {
  std::cout << routine << ' ' << order;
  ((std::cout << ' ' << arguments), ...) << std::endl;
  return static_cast<Status>(order < 0 ? CUSOLVER_STATUS_INVALID_VALUE : 0);
}

template <class Size>
cusolverStatus_t ask_for_workspace(Size* size, Size element) {
  const char* const bytes = std::getenv("MOCK_WORKSPACE");
  *size = (bytes != nullptr ? std::atoi(bytes) : 32 << 20) / element;
  return CUSOLVER_STATUS_SUCCESS;
}
