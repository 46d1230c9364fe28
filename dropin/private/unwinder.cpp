#include <unwind.h>

namespace {

/// The program's unwinder passes through our frames on `pthread_cancel`, or when its XERBLA throws. Our
/// private one then helps, and aborts unless it has already filled its tables.
__attribute__((constructor)) void prepare_unwinder() {
  _Unwind_Backtrace([](_Unwind_Context* /*frame*/, void* /*state*/) { return _URC_END_OF_STACK; }, nullptr);
}

}  // namespace
