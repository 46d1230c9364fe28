#pragma once

#include "measure/peers/cusolver.hpp"
#include "problem/text.hpp"

// What the routes of LAPACK's operations share.
namespace tw::peers {

/// One matrix of a batch.
struct Entry {
  const Problem& p;
  const Arguments& arguments;
  Index entry = 0;

  void* operator[](Slot slot) const { return pointer_at(p, arguments, slot, entry); }
};

/// A batch is a loop of `call(routine, operands)`, on a routine with Fortran's conventions.
inline Contestant lapack_loop(const SharedLibrary& library, const Problem& p,
                              std::function<void(void*, const Entry&)> call) {
  void* const routine = library.get<void>((lowercase(routine_of(p)) + "_").c_str());
  return {[=](const Arguments& arguments, const Submission& /*submission*/) {
            for (Index entry = 0; entry < p.batch; ++entry) call(routine, {p, arguments, entry});
          },
          true};
}

/// Passes integers and letters by address, and after them the length of a letter.
template <class... Args>
void call_fortran(void* routine, const Args&... args) {
  const auto by_address = []<class Arg>(const Arg& arg) -> const void* {
    if constexpr (std::is_pointer_v<Arg>) {
      return arg;
    } else {
      return &arg;
    }
  };
  call_c<void>(routine, by_address(args)..., std::size_t{1});
}

/// Whether a loop over a routine for one matrix is worth a try.
inline bool can_loop(const Problem& p) { return !p.indirect && p.batch <= kLongestLoop; }

/// The same for a batched routine, which takes seconds over one large matrix.
inline bool can_batch(const Problem& p) { return p.batch > 1 || p.indirect || p.m <= 512; }

inline Contestant cusolver_loop(Cusolver& cusolver, const Problem& p,
                                std::function<void(const Entry&)> call) {
  return cusolver.on_stream([=](const Arguments& arguments) {
    for (Index entry = 0; entry < p.batch; ++entry) call({p, arguments, entry});
  });
}

/// The workspaces of one of cuSOLVER's X routines, on the device and on the host.
struct Workspaces {
  /// `ask` is the routine's `_bufferSize`, with all but the two sizes bound.
  Workspaces(Device& on, const std::function<void(std::size_t*, std::size_t*)>& ask) {
    std::size_t host_bytes = 0;
    ask(&device_bytes, &host_bytes);
    device = on.allocate(static_cast<Index>(device_bytes) + 1);
    host.resize(host_bytes);
  }

  Buffer device;
  std::size_t device_bytes = 0;
  std::vector<std::byte> host;
};

}  // namespace tw::peers
