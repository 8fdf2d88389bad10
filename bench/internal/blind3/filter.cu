#pragma push_macro("R")
#undef R
#include <cub/block/block_scan.cuh>
#pragma pop_macro("R")

KERNEL __launch_bounds__(256) filter(int* R rows, int* R count, const float* R column, int n, float lo, float hi) {
  using Scan = cub::BlockScan<int, 256, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scratch;
  __shared__ int reserved;
  int first = 8 * globalX(), kept = 0, at, total;
  Floats v;
  if (first + 8 <= n) {
    v = *(const Floats*)&column[first];
  } else {
#pragma unroll
    for (int k = 0; k < 8; k++) v[k] = first + k < n ? column[first + k] : hi;
  }
#pragma unroll
  for (int k = 0; k < 8; k++) kept += v[k] >= lo && v[k] < hi;
  Scan(scratch).ExclusiveSum(kept, at, total);
  if (threadIdx.x == 0) reserved = atomicAdd(count, total);
  __syncthreads();
  at += reserved;
#pragma unroll
  for (int k = 0; k < 8; k++)
    if (v[k] >= lo && v[k] < hi) rows[at++] = first + k;
}
