constexpr int mergeThreads = 256, rowsEach = 7, tileRows = mergeThreads * rowsEach;

// A row is a key and an id.
__device__ __forceinline__ int mergePath(const uint2* a, int sizeA, const uint2* b, int sizeB, int n) {
  int low = max(0, n - sizeB), high = min(n, sizeA);
  while (low < high) {
    int middle = (low + high) >> 1;
    if (b[n - 1 - middle].x < a[middle].x) high = middle;
    else low = middle + 1;
  }
  return low;
}

KERNEL mergeSplits(int* R splits, const uint2* R a, const uint2* R b, int sizeA, int sizeB, int n) {
  int i = globalX();
  if (i < n) splits[i] = mergePath(a, sizeA, b, sizeB, min(i * tileRows, sizeA + sizeB));
}

// The head of each run stays in registers. The tile has spare rows, for heads that are read past the end and never stored.
KERNEL __launch_bounds__(mergeThreads) merge(uint2* R out, const uint2* R a, const uint2* R b, const int* R splits, int total) {
  __shared__ uint2 tile[tileRows + rowsEach + 1];
  int me = threadIdx.x, first = blockIdx.x * tileRows, from = splits[blockIdx.x], to = splits[blockIdx.x + 1];
  int n = min(tileRows, total - first), sizeA = to - from;
  uint2 mine[rowsEach];
#pragma unroll
  for (int k = 0; k < rowsEach; k++) {
    int at = min(me + k * mergeThreads, n - 1);
    mine[k] = __ldg(at < sizeA ? a + (from + at) : b + (first + at - to));
  }
#pragma unroll
  for (int k = 0; k < rowsEach; k++) tile[me + k * mergeThreads] = mine[k];
  __syncthreads();
  int start = min(me * rowsEach, n), i = mergePath(tile, sizeA, tile + sizeA, n - sizeA, start), j = sizeA + start - i;
  uint2 left = tile[i], right = tile[j];
#pragma unroll
  for (int k = 0; k < rowsEach; k++) {
    bool takeRight = j < n && (i >= sizeA || right.x < left.x);
    mine[k] = takeRight ? right : left;
    if (takeRight) right = tile[++j];
    else left = tile[++i];
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < rowsEach; k++) tile[me * rowsEach + k] = mine[k];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < rowsEach; k++) {
    int at = me + k * mergeThreads;
    if (at < n) out[first + at] = tile[at];
  }
}
