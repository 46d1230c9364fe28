// For gemm_level_zero, which takes it as SPIR-V:
//   clang -target spir64 -O2 -c -emit-llvm gemm.cl && llvm-spirv gemm.bc
kernel void gemm(global const float* a, global const float* b, global float* c, int n) {
  const int row = get_global_id(0), column = get_global_id(1);
  float sum = 0;
  for (int p = 0; p < n; ++p) sum += a[row + p * n] * b[p + column * n];
  c[row + column * n] = sum;
}
