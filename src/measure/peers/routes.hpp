#pragma once

#include "device/shared_library.hpp"
#include "measure/peers.hpp"

namespace tw::peers {

class Cublas;
class Cusolver;

/// The ways in which each peer computes one problem; the fastest is raced. A peer that lacks it has no entry.
struct Routes {
  template <class Library>
  using In = std::function<std::vector<Contestant>(Library&)>;

  In<Cublas> cublas;
  In<Cusolver> cusolver;
  In<const SharedLibrary> clblas;
  In<const SharedLibrary> clblast;
  In<const SharedLibrary> cblas;
  In<const SharedLibrary> lapack;
};

/// Asks the operation's `peers` folder.
Routes routes_for(const Problem& problem);

/// Of the routes that run, the fastest.
std::optional<Contestant> fastest_of(std::vector<Contestant> routes, Trial& trial);

/// Each throws an Error where the library is missing, or does not run on the device.
std::unique_ptr<Peer> open_cblas(Device& device);
std::unique_ptr<Peer> open_lapack(Device& device);
std::unique_ptr<Peer> open_clblas(Device& device);
std::unique_ptr<Peer> open_clblast(Device& device);
std::unique_ptr<Peer> open_cublas(Device& device);
std::unique_ptr<Peer> open_cusolver(Device& device);

/// `Sgemm`, `Ztrsm`.
inline std::string routine_of(const Problem& p) {
  const char letter = (is_complex(p.type) ? "CZ" : "SD")[is_double(p.type) ? 1 : 0];
  return letter + std::string(name(p.op));
}

/// Calls a C function whose parameters have exactly the types of `args`.
template <class Result, class... Args>
Result call_c(void* function, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(function)(args...);
}

/// Elements from a buffer's start to one matrix of a batch, whose table, if any, is in host memory.
inline Index element_offset(const Problem& p, const Arguments& arguments, Slot slot, Index entry) {
  const Address& address = arguments[slot];
  const auto* table = static_cast<const Index*>(address.table);
  return address.offset / size_of(type_of(p, slot)) +
         (table != nullptr ? table[entry] : entry * layout_of(p, slot).stride);
}

/// One matrix of a batch, where Addresses are pointers. Null for an operand that the problem lacks.
inline void* pointer_at(const Problem& p, const Arguments& arguments, Slot slot, Index entry = 0) {
  auto* const base = static_cast<char*>(arguments[slot].base);
  return base == nullptr ? base
                         : base + element_offset(p, arguments, slot, entry) * size_of(type_of(p, slot));
}

}  // namespace tw::peers
