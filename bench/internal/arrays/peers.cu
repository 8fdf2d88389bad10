// NVIDIA's own sum, scan and transpose.
#include <cublas_v2.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "peer.h"

template <class T>
static void sum(cudaStream_t s, void* scratch, size_t scratchBytes, T* total, const T* x, int n) {
  check(cub::DeviceReduce::Sum(scratch, scratchBytes, x, total, n, s));
}

static constexpr auto sum32 = sum<float>;
PEER(sum32)

static constexpr auto sum64 = sum<double>;
PEER(sum64)

// The result goes through pinned memory, which is the quicker way to the host.
static void sumToHost(cudaStream_t s, int count, void* scratch, size_t scratchBytes, float* total, const float* x,
                      int n) {
  static float* result;
  if (!result) check(cudaMallocHost(&result, sizeof *result));
  for (int i = 0; i < count; i++) {
    sum(s, scratch, scratchBytes, total, x, n);
    check(cudaMemcpyAsync(result, total, sizeof *result, cudaMemcpyDeviceToHost, s));
    check(cudaStreamSynchronize(s));
  }
}
PEER(sumToHost)

static void scan(cudaStream_t s, void* scratch, size_t scratchBytes, int* dst, const int* x, int n) {
  check(cub::DeviceScan::InclusiveSum(scratch, scratchBytes, x, dst, n, s));
}
PEER(scan)

// src is row-major, which cuBLAS sees as a matrix of cols × rows.
static void transpose(cudaStream_t s, float* dst, const float* src, int rows, int cols) {
  static cublasHandle_t handle;
  if (!handle) check(cublasCreate(&handle));
  const float one = 1, zero = 0;
  check(cublasSetStream(handle, s));
  check(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, src, cols, &zero, dst, rows, dst, rows));
}
PEER(transpose)

// lineSumsKernel is not timed: it gives the answers that the sums along an axis are checked against.
__global__ void lineSumsKernel(float* sums, const float* x, int n, int lineStride, int stride) {
  using Reduce = cub::BlockReduce<double, 1024>;
  __shared__ Reduce::TempStorage scratch;
  double sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += x[blockIdx.x * lineStride + i * stride];
  sum = Reduce(scratch).Sum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

static void lineSums(cudaStream_t s, float* sums, const float* x, int lines, int n, int lineStride, int stride) {
  lineSumsKernel<<<lines, 1024, 0, s>>>(sums, x, n, lineStride, stride);
}
PEER(lineSums)
