#pragma once

#include "request.hpp"

namespace tw::python {

/// Has the helper process compute on arrays in host memory. Returns false, with nothing written, where it
/// cannot. Throws an Error for a bad argument or setting, and where there is no device.
bool run_from_host(const Request& request);
bool run_from_host(const LapackRequest& request);
bool run_from_host(const StepRequest& request);

}  // namespace tw::python
