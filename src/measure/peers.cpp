#include "measure/peers.hpp"

#include "measure/peers/blas.hpp"
#include "problem/text.hpp"

namespace tw {

std::unique_ptr<Peer> open_peer(const std::string& name, Device& device) {
  const std::string lower = lowercase(trimmed(name));
  if (lower == "cublas") return peers::open_cublas(device);
  if (lower == "clblast") return peers::open_clblast(device);
  require(lower == "cblas", "there is no peer '{}': choose from cublas, clblast and cblas", name);
  return peers::open_cblas(device);
}

std::unique_ptr<Peer> open_vendor(Device& device) {
  const DeviceInfo& info = device.info();
  try {
    return open_peer(info.backend == Backend::cuda ? "cublas" : info.is_cpu ? "cblas" : "clblast", device);
  } catch (const Error& error) {
    if (error.status() != TW_UNSUPPORTED) throw;
    return nullptr;
  }
}

}  // namespace tw
