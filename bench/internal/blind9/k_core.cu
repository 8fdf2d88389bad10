// A thread's counts are Stride apart. Only those up to its bound are used, and the last of them stays in a register.
template <int Stride, class Count>
__device__ __forceinline__ void kCore(Count* counts, int* R next, const int* R bounds, const int* R start, const int* R edges, int n) {
  int v = globalX();
  if (v >= n) return;
  int k = bounds[v], end = start[v + 1], atLeast = 0;
  for (int i = 0; i < k; i++) counts[i * Stride] = 0;
  for (int e = start[v]; e < end; e += 4) {
    int four[4];
#pragma unroll
    for (int i = 0; i < 4; i++) four[i] = e + i < end ? bounds[edges[e + i]] : 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      if (four[i] >= k) atLeast++;
      else if (four[i] > 0) counts[four[i] * Stride]++;
    }
  }
  while (atLeast < k) atLeast += counts[--k * Stride];
  next[v] = k;
}

KERNEL kCoreLocal(int* R next, const int* R bounds, const int* R start, const int* R edges, int n) {
  int counts[64];
  kCore<1>(counts, next, bounds, start, edges, n);
}

// A block has 128 threads, and a vertex has under 65536 edges. The lanes of a warp use different banks.
KERNEL __launch_bounds__(128) kCoreShared(int* R next, const int* R bounds, const int* R start, const int* R edges, int n) {
  __shared__ unsigned short counts[64 * 128];
  kCore<128>(counts + threadIdx.x % 64 * 2 + threadIdx.x / 64, next, bounds, start, edges, n);
}
