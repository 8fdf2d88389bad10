#include "peer.h"

__global__ void resample(float* __restrict__ dst, int width, int height, cudaTextureObject_t src, float scale) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) dst[y * width + x] = tex2D<float>(src, (x + 0.5f) * scale, (y + 0.5f) * scale);
}

static void bilinear(cudaStream_t s, float* dst, int width, int height, cudaTextureObject_t src, float scale) {
  resample<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8), 0, s>>>(dst, width, height, src, scale);
}
PEER(bilinear)
