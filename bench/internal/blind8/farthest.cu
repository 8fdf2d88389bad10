// A candidate is the bits of a distance, which sort as it does, and an index. The lower index wins a tie.
__device__ inline uint2 warpFarthest(uint2 mine) {
#if __CUDA_ARCH__ >= 800
  unsigned most = __reduce_max_sync(~0u, mine.x);
  return {most, __reduce_min_sync(~0u, mine.x == most ? mine.y : ~0u)};
#else
#pragma unroll
  for (int d = 16; d > 0; d /= 2) {
    uint2 other = {__shfl_xor_sync(~0u, mine.x, d), __shfl_xor_sync(~0u, mine.y, d)};
    if (other.x > mine.x || (other.x == mine.x && other.y < mine.y)) mine = other;
  }
  return mine;
#endif
}

// A block of 1024 threads takes a cloud. The picks use two rows of leaders in turn, so each needs one barrier.
KERNEL __launch_bounds__(1024) farthest(int* R picks, float* R gap, const float3* R cloud, int size, int count) {
  __shared__ uint2 leaders[2][32];
  int me = threadIdx.x;
  picks += blockIdx.x * count, gap += blockIdx.x * size, cloud += blockIdx.x * size;
  for (int i = me; i < size; i += 1024) gap[i] = FLT_MAX;
  float3 last = cloud[0];
  for (int k = 0; k < count; k++) {
    float most = 0;
    unsigned index = 0;
#pragma unroll 8
    for (int i = me; i < size; i += 1024) {
      float3 p = cloud[i];
      float dx = p.x - last.x, dy = p.y - last.y, dz = p.z - last.z, d = fminf(gap[i], dx * dx + dy * dy + dz * dz);
      gap[i] = d;
      if (d > most) most = d, index = i;
    }
    uint2 leader = warpFarthest({__float_as_uint(most), index});
    if (me % 32 == 0) leaders[k & 1][me / 32] = leader;
    __syncthreads();
    index = warpFarthest(leaders[k & 1][me % 32]).y;
    last = cloud[index];
    if (me == 0) picks[k] = index;
  }
}
