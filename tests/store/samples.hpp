#pragma once

#include "problem/columns.hpp"
#include "store/store.hpp"
#include "support/support.hpp"

namespace tw::test {

inline const DeviceInfo kSampleDevice = described_device("sm_90a");

inline Problem gemm_of(Index m, Index n, Index k) { return normalized({.m = m, .n = n, .k = k}); }

inline WinnerRecord winner_of(const Problem& problem, double us = 10) {
  return {kSampleDevice.kind(), to_key(problem), "tiled:tile_m=64", "f1", us, 2 * us, std::nullopt, 1000};
}

class StoreTest : public testing::Test {
 protected:
  std::string path_of(const std::string& name) const { return folder_.path() / name; }

  TemporaryFolder folder_;
  Store store_{path_of("store.db")};
};

}  // namespace tw::test
