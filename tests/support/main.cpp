#include <gtest/gtest.h>

#include <cstdlib>

#include "support/support.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // No test may touch the user's own store or log.
  const tw::test::TemporaryFolder folder;
  setenv("TILEWRIGHT_STORE", (folder.path() / "store.db").c_str(), 1);
  unsetenv("TILEWRIGHT_LOG");
  return RUN_ALL_TESTS();
}
