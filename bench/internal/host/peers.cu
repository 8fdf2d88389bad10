// The host calls of a CUDA C++ program. Each peer repeats its call, so that Go's one call into
// this file does not show in the time.
#include <cuda.h>

#include <vector>

#include "peer.h"

__global__ void emptyKernel() {}

static void launch(cudaStream_t s, int count) {
  for (int i = 0; i < count; i++) emptyKernel<<<1, 32, 0, s>>>();
}
PEER(launch)

static void launchAndWait(cudaStream_t s, int count) {
  for (int i = 0; i < count; i++) {
    emptyKernel<<<1, 32, 0, s>>>();
    check(cudaStreamSynchronize(s));
  }
}
PEER(launchAndWait)

// By default the pool gives its memory back at every wait, which a tuned program turns off.
static void keepPool(cudaStream_t) {
  cudaMemPool_t pool;
  uint64_t threshold = 64 << 20;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}
PEER(keepPool)

static void makeAndFree(cudaStream_t s, int count, size_t bytes) {
  check(cudaSetDevice(0));
  for (int i = 0; i < count; i++) {
    CUdeviceptr p;
    check(cuMemAllocAsync(&p, bytes, s));
    check(cuMemsetD8Async(p, 0, bytes, s));
    check(cuMemFreeAsync(p, s));
  }
}
PEER(makeAndFree)

// hostMemory returns pinned or ordinary memory that lasts as long as the process.
// Each kind is only ever asked for at one size.
static void* hostMemory(bool pinned, size_t bytes) {
  static void* pinnedMemory;
  static std::vector<char> ordinary;
  if (!pinned) {
    ordinary.resize(bytes);
    return ordinary.data();
  }
  if (!pinnedMemory) check(cudaMallocHost(&pinnedMemory, bytes));
  return pinnedMemory;
}

static void upload(cudaStream_t s, int count, bool pinned, void* dst, size_t bytes) {
  void* src = hostMemory(pinned, bytes);
  for (int i = 0; i < count; i++) check(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyHostToDevice, s));
}
PEER(upload)

static void download(cudaStream_t s, int count, bool pinned, const void* src, size_t bytes) {
  void* dst = hostMemory(pinned, bytes);
  for (int i = 0; i < count; i++) {
    check(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDeviceToHost, s));
    check(cudaStreamSynchronize(s));
  }
}
PEER(download)
