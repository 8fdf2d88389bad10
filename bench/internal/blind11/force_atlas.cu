// So many lanes share a vertex's edges.
template <int Lanes>
__device__ void forceAtlas(float2* R forces, const float2* R places, const int* R starts, const int* R neighbours, const float* R weights,
                           float gravity, unsigned n) {
  unsigned v = unsigned(globalX()) / Lanes, lane = threadIdx.x % Lanes;
  if (v >= n) return;
  float2 p = places[v], force = {0, 0};
  int first = starts[v], end = starts[v + 1];
#pragma unroll 2
  for (int edge = first + lane; edge < end; edge += Lanes) {
    float2 q = places[neighbours[edge]];
    float weight = weights[edge], dx = q.x - p.x, dy = q.y - p.y, distance = sqrtf(dx * dx + dy * dy);
    float pull = distance > 0 ? weight * logf(1 + distance) / distance : 0;
    force.x += pull * dx, force.y += pull * dy;
  }
#pragma unroll
  for (int d = Lanes / 2; d > 0; d /= 2) force.x += __shfl_xor_sync(~0u, force.x, d), force.y += __shfl_xor_sync(~0u, force.y, d);
  if (lane != 0) return;
  float distance = sqrtf(p.x * p.x + p.y * p.y), pull = distance > 0 ? gravity * (end - first + 1) / distance : 0;
  forces[v] = {force.x - pull * p.x, force.y - pull * p.y};
}

#define FORCE_ATLAS(lanes)                                                                                            \
  KERNEL forceAtlas##lanes(float2* R forces, const float2* R places, const int* R starts, const int* R neighbours,    \
                           const float* R weights, float gravity, int n) {                                            \
    forceAtlas<lanes>(forces, places, starts, neighbours, weights, gravity, n);                                       \
  }
FORCE_ATLAS(1)
FORCE_ATLAS(4)
FORCE_ATLAS(8)
