constexpr int sampleSize = 10;

// pickEdges gives the places of a seed's sample among the edges, or -1.
__device__ __forceinline__ void pickEdges(int (&edges)[sampleSize], const int* R seeds, const int* R starts, uint64_t key, unsigned i) {
  int v = seeds[i], first = starts[v], degree = starts[v + 1] - first;
  if (degree <= sampleSize) {
#pragma unroll
    for (int k = 0; k < sampleSize; k++) edges[k] = k < degree ? first + k : -1;
    return;
  }
  uint64_t state = key + i * 0x9e3779b97f4a7c15ull;
#pragma unroll
  for (int k = 0; k < sampleSize; k++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    unsigned x = (state ^ state >> 18) >> 27, last = degree - sampleSize + k;
    int pick = first + __umulhi(__funnelshift_r(x, x, unsigned(state >> 59)), last + 1);
    bool taken = false;
#pragma unroll
    for (int j = 0; j < k; j++) taken |= edges[j] == pick;
    edges[k] = taken ? first + last : pick;
  }
}

KERNEL fanoutDirect(int2* R samples, const int* R seeds, const int* R starts, const int* R neighbours, uint64_t key, int n) {
  int i = globalX(), edges[sampleSize];
  if (i >= n) return;
  pickEdges(edges, seeds, starts, key, i);
#pragma unroll
  for (int k = 0; k < sampleSize; k++) edges[k] = edges[k] < 0 ? -1 : neighbours[edges[k]];
#pragma unroll
  for (int k = 0; k < sampleSize / 2; k++) samples[i * (sampleSize / 2) + k] = {edges[2 * k], edges[2 * k + 1]};
}

// The places pass through shared memory, so that neighbouring lanes read one row and write one line.
KERNEL fanoutStaged(int* R samples, const int* R seeds, const int* R starts, const int* R neighbours, uint64_t key, int n) {
  __shared__ int staged[256 * sampleSize];
  int i = globalX(), lane = threadIdx.x & 31, edges[sampleSize];
  pickEdges(edges, seeds, starts, key, min(i, n - 1));
#pragma unroll
  for (int k = 0; k < sampleSize; k++) staged[threadIdx.x * sampleSize + k] = edges[k];
  __syncwarp();
#pragma unroll
  for (int k = 0; k < sampleSize; k++) {
    int edge = staged[(threadIdx.x - lane) * sampleSize + 32 * k + lane];
    edges[k] = edge < 0 ? -1 : neighbours[edge];
  }
#pragma unroll
  for (int k = 0; k < sampleSize; k++) {
    int at = (i - lane) * sampleSize + 32 * k + lane;
    if (at < n * sampleSize) samples[at] = edges[k];
  }
}
