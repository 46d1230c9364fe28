#include <gtest/gtest.h>

#include <algorithm>

#include "device/backends.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "runtime/flatten.hpp"
#include "runtime/selector.hpp"

namespace tw {
namespace {

TEST(ProductsOnHopper, ThoroughGramAndBatchInvariantPlansCompile) {
  std::unique_ptr<Compiler> compiler;
  try {
    compiler = cuda::make_compiler(90);
    compiler->identity();
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  KernelSet kernels;
  for (const char* key : {"type=bf16 trans_b=T m=4096 n=4096 k=4096 gram=1",
                          "type=c64 trans_a=C m=900 n=900 k=900 beta=1 gram=1",
                          "type=bf16 trans_a=T m=4096 n=3 k=4096 align_b=2 batch_invariant=1",
                          "type=f32 trans_a=T m=768 n=50 k=768 batch_invariant=1"}) {
    const Problem problem = from_key(key);
    const Candidate candidate = selector.select(problem, kDefaultScratchLimit).candidate;
    kernels.merge(kernels_of(selector.schedule(problem, candidate, kDefaultScratchLimit)));
  }
  const Problem mirrored = from_key("type=bf16 trans_b=T m=4096 n=4096 k=4096 gram=1");
  kernels.merge(kernels_of(selector.schedule(mirrored, Candidate::parse("gram"), kDefaultScratchLimit)));
  for (const char* entry : {"both_triangles", "mirror_16_bit"})
    EXPECT_EQ(std::ranges::count(kernels, entry, &KernelSource::entry), 1) << entry;
  for (const KernelSource& kernel : kernels)
    EXPECT_TRUE(compiler->compile(kernel).starts_with("\177ELF")) << kernel.file;
}

}  // namespace
}  // namespace tw
