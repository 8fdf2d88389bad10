constexpr int sortTile = 1024;

KERNEL bitonic(unsigned* R dst, const unsigned* R src) {
  __shared__ unsigned keys[sortTile];
  int id = threadIdx.x, first = blockIdx.x * sortTile;
  keys[id] = src[first + id], keys[id + sortTile / 2] = src[first + id + sortTile / 2];
#pragma unroll
  for (int size = 2; size <= sortTile; size *= 2) {
    bool rising = (id & (size / 2)) == 0;
#pragma unroll
    for (int stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      int i = 2 * id - (id & (stride - 1));
      unsigned a = keys[i], b = keys[i + stride];
      if ((a > b) == rising) keys[i] = b, keys[i + stride] = a;
    }
  }
  __syncthreads();
  dst[first + id] = keys[id], dst[first + id + sortTile / 2] = keys[id + sortTile / 2];
}
