// The CUDA C++ twins of the Go kernels in this package: the same algorithms at the same
// accuracy, with 32-bit indexes, __restrict__ and no checks.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <utility>

#include "peer.h"

constexpr int blockSize = 256, tile = 32, tileRows = 8;
constexpr int scanItems = 4, scanTile = blockSize * scanItems, scanWidth = 1024;

static int blocks(int n, int size = blockSize) { return (n + size - 1) / size; }

__global__ void saxpyKernel(int n, float a, const float* __restrict__ x, float* __restrict__ y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

static void saxpy(cudaStream_t s, int n, float a, const float* x, float* y) {
  saxpyKernel<<<blocks(n), blockSize, 0, s>>>(n, a, x, y);
}
PEER(saxpy)

__global__ void triadKernel(int n, double* __restrict__ a, const double* __restrict__ b,
                            const double* __restrict__ c, double scale) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + scale * c[i];
}

static void triad(cudaStream_t s, int n, double* a, const double* b, const double* c, double scale) {
  triadKernel<<<blocks(n), blockSize, 0, s>>>(n, a, b, c, scale);
}
PEER(triad)

__global__ void stencilKernel(float* __restrict__ dst, const float* __restrict__ src, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= w - 1 || y >= h - 1) return;
  int i = y * w + x;
  dst[i] = 0.2f * (src[i] + src[i - 1] + src[i + 1] + src[i - w] + src[i + w]);
}

static void stencil(cudaStream_t s, float* dst, const float* src, int w, int h) {
  stencilKernel<<<dim3(blocks(w, 32), blocks(h, 8)), dim3(32, 8), 0, s>>>(dst, src, w, h);
}
PEER(stencil)

__device__ float normalCDF(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

__global__ void blackScholesKernel(int n, float* __restrict__ call, float* __restrict__ put,
                                   const float* __restrict__ spot, const float* __restrict__ strike,
                                   const float* __restrict__ years, float rate, float volatility) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s = spot[i], k = strike[i], y = years[i];
  float spread = volatility * sqrtf(y);
  float d1 = (logf(s / k) + (rate + 0.5f * volatility * volatility) * y) / spread;
  float n1 = normalCDF(d1), n2 = normalCDF(d1 - spread);
  float discounted = k * expf(-rate * y);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

static void blackScholes(cudaStream_t s, int n, float* call, float* put, const float* spot, const float* strike,
                         const float* years, float rate, float volatility) {
  blackScholesKernel<<<blocks(n), blockSize, 0, s>>>(n, call, put, spot, strike, years, rate, volatility);
}
PEER(blackScholes)

__global__ void matmulNaiveKernel(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b,
                                  int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= n || row >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

static void matmulNaive(cudaStream_t s, float* c, const float* a, const float* b, int n) {
  matmulNaiveKernel<<<dim3(blocks(n, 32), blocks(n, 8)), dim3(32, 8), 0, s>>>(c, a, b, n);
}
PEER(matmulNaive)

__global__ void matmulTiledKernel(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b,
                                  int n) {
  __shared__ float as[tile][tile], bs[tile][tile];
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
  float sum = 0;
  for (int k0 = 0; k0 < n; k0 += tile) {
    as[y][x] = a[row * n + k0 + x];
    bs[y][x] = b[(k0 + y) * n + col];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < tile; k++) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

static void matmulTiled(cudaStream_t s, float* c, const float* a, const float* b, int n) {
  matmulTiledKernel<<<dim3(n / tile, n / tile), dim3(tile, tile), 0, s>>>(c, a, b, n);
}
PEER(matmulTiled)

__global__ void transposeKernel(float* __restrict__ dst, const float* __restrict__ src, int n) {
  __shared__ float block[tile][tile + 1];
  int x = threadIdx.x, y = threadIdx.y;
  int x0 = blockIdx.x * tile, y0 = blockIdx.y * tile;
#pragma unroll
  for (int j = 0; j < tile; j += tileRows) block[y + j][x] = src[(y0 + y + j) * n + x0 + x];
  __syncthreads();
#pragma unroll
  for (int j = 0; j < tile; j += tileRows) dst[(x0 + y + j) * n + y0 + x] = block[x][y + j];
}

static void transpose(cudaStream_t s, float* dst, const float* src, int n) {
  transposeKernel<<<dim3(n / tile, n / tile), dim3(tile, tileRows), 0, s>>>(dst, src, n);
}
PEER(transpose)

__global__ void nbodyKernel(int n, float* __restrict__ acceleration, const float4* __restrict__ bodies) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 p = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float4 q = bodies[j];
    float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
    float inverse = rsqrtf(0.01f + dx * dx + dy * dy + dz * dz);
    float pull = q.w * inverse * inverse * inverse;
    ax += dx * pull;
    ay += dy * pull;
    az += dz * pull;
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
}

static void nbody(cudaStream_t s, int n, float* acceleration, const float4* bodies) {
  nbodyKernel<<<blocks(n), blockSize, 0, s>>>(n, acceleration, bodies);
}
PEER(nbody)

__global__ void mandelbrotKernel(int* __restrict__ steps, int w, int h, int limit, float pixel) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  float cr = x * pixel - 2.0f, ci = y * pixel - 1.25f;
  float zr = 0, zi = 0;
  int n = 0;
  for (; n < limit && zr * zr + zi * zi <= 4.0f; n++) {
    float real = zr * zr - zi * zi + cr;
    zi = 2.0f * zr * zi + ci;
    zr = real;
  }
  steps[y * w + x] = n;
}

static void mandelbrot(cudaStream_t s, int* steps, int w, int h, int limit, float pixel) {
  mandelbrotKernel<<<dim3(blocks(w, 16), blocks(h, 16)), dim3(16, 16), 0, s>>>(steps, w, h, limit, pixel);
}
PEER(mandelbrot)

// A grid-stride loop has too few loads in flight unless they are wide, so this twin and the next two take vectors.
__global__ void dotKernel(int n, float* __restrict__ total, const float4* __restrict__ x,
                          const float4* __restrict__ y) {
  using Reduce = cub::BlockReduce<float, blockSize>;
  __shared__ Reduce::TempStorage scratch;
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float4 a = x[i], b = y[i];
    sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
  sum = Reduce(scratch).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

static void dot(cudaStream_t s, int grid, int n, float* total, const float4* x, const float4* y) {
  dotKernel<<<grid, blockSize, 0, s>>>(n / 4, total, x, y);
}
PEER(dot)

__global__ void reduceKernel(int n, int* __restrict__ total, const int4* __restrict__ x) {
  __shared__ int partial[blockSize];
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int4 v = x[i];
    sum += v.x + v.y + v.z + v.w;
  }
  int id = threadIdx.x;
  partial[id] = sum;
#pragma unroll
  for (int half = blockSize / 2; half > 0; half /= 2) {
    __syncthreads();
    if (id < half) partial[id] += partial[id + half];
  }
  if (id == 0) atomicAdd(total, partial[0]);
}

static void reduce(cudaStream_t s, int grid, int n, int* total, const int4* x) {
  reduceKernel<<<grid, blockSize, 0, s>>>(n / 4, total, x);
}
PEER(reduce)

__global__ void histogramKernel(int words, int* __restrict__ bins, const uchar4* __restrict__ data) {
  __shared__ int local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += gridDim.x * blockDim.x) {
    uchar4 v = data[i];
    atomicAdd(&local[v.x], 1);
    atomicAdd(&local[v.y], 1);
    atomicAdd(&local[v.z], 1);
    atomicAdd(&local[v.w], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

static void histogram(cudaStream_t s, int grid, int n, int* bins, const uchar4* data) {
  histogramKernel<<<grid, blockSize, 0, s>>>(n / 4, bins, data);
}
PEER(histogram)

__global__ void sumTilesKernel(int* __restrict__ sums, const int4* __restrict__ x) {
  using Reduce = cub::BlockReduce<int, blockSize>;
  __shared__ Reduce::TempStorage scratch;
  int4 v = x[blockIdx.x * blockSize + threadIdx.x];
  int sum = Reduce(scratch).Sum(v.x + v.y + v.z + v.w);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void scanSumsKernel(int n, int* __restrict__ sums) {
  using Scan = cub::BlockScan<int, scanWidth, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scratch;
  int carry = 0;
  for (int first = 0; first < n; first += scanWidth) {
    int i = first + threadIdx.x, before, total;
    Scan(scratch).ExclusiveSum(i < n ? sums[i] : 0, before, total);
    if (i < n) sums[i] = carry + before;
    carry += total;
    __syncthreads();
  }
}

__global__ void scanTilesKernel(int4* __restrict__ dst, const int4* __restrict__ x, const int* __restrict__ sums) {
  using Scan = cub::BlockScan<int, blockSize, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scratch;
  int i = blockIdx.x * blockSize + threadIdx.x, before;
  int4 v = x[i];
  v.y += v.x;
  v.z += v.y;
  v.w += v.z;
  Scan(scratch).ExclusiveSum(v.w, before);
  before += sums[blockIdx.x];
  dst[i] = make_int4(before + v.x, before + v.y, before + v.z, before + v.w);
}

static void scan(cudaStream_t s, int n, int4* dst, const int4* x, int* sums) {
  int tiles = n / scanTile;
  sumTilesKernel<<<tiles, blockSize, 0, s>>>(sums, x);
  scanSumsKernel<<<1, scanWidth, 0, s>>>(tiles, sums);
  scanTilesKernel<<<tiles, blockSize, 0, s>>>(dst, x, sums);
}
PEER(scan)

__global__ void spmvKernel(int rows, double* __restrict__ y, const int* __restrict__ rowStart,
                           const int* __restrict__ column, const double* __restrict__ value,
                           const double* __restrict__ x) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double sum = 0;
  for (int k = rowStart[row], end = rowStart[row + 1]; k < end; k++) sum += value[k] * x[column[k]];
  y[row] = sum;
}

static void spmv(cudaStream_t s, int rows, double* y, const int* rowStart, const int* column, const double* value,
                 const double* x) {
  spmvKernel<<<blocks(rows), blockSize, 0, s>>>(rows, y, rowStart, column, value, x);
}
PEER(spmv)

__global__ void expandKernel(int n, int* __restrict__ depth, int* __restrict__ next, int* __restrict__ found,
                             const int* __restrict__ frontier, const int* __restrict__ edgeStart,
                             const int* __restrict__ edges, int level) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int v = frontier[i];
  for (int k = edgeStart[v], end = edgeStart[v + 1]; k < end; k++) {
    int w = edges[k];
    if (atomicCAS(&depth[w], -1, level) == -1) next[atomicAdd(found, 1)] = w;
  }
}

// bfs searches from vertex 0.
static void bfs(cudaStream_t s, int vertices, int* depth, int* frontier, int* next, int* found, const int* edgeStart,
                const int* edges) {
  check(cudaMemsetAsync(depth, 0xff, vertices * sizeof(int), s));
  check(cudaMemsetAsync(depth, 0, sizeof(int), s));
  check(cudaMemsetAsync(frontier, 0, sizeof(int), s));
  for (int level = 1, n = 1; n > 0; level++) {
    check(cudaMemsetAsync(found, 0, sizeof(int), s));
    expandKernel<<<blocks(n), blockSize, 0, s>>>(n, depth, next, found, frontier, edgeStart, edges, level);
    check(cudaMemcpyAsync(&n, found, sizeof n, cudaMemcpyDeviceToHost, s));
    check(cudaStreamSynchronize(s));
    std::swap(frontier, next);
  }
}
PEER(bfs)
