// The CUDA C++ twins of the Go kernels in this package: the same algorithms at the same
// accuracy, with 32-bit indexes, __restrict__, vector accesses and no checks.
// Lengths and widths are multiples of the vectors'. Where a twin has several forms, the faster is timed.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <utility>

#include "peer.h"

constexpr int blockSize = 256, tile = 32, tileRows = 8;
constexpr int scanItems = 4, scanTile = blockSize * scanItems, scanWidth = 1024;

static int blocks(int n, int size = blockSize) { return (n + size - 1) / size; }

__global__ void saxpyKernel(int n, float a, const float4* __restrict__ x, float4* __restrict__ y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 u = x[i], v = y[i];
  y[i] = make_float4(v.x + a * u.x, v.y + a * u.y, v.z + a * u.z, v.w + a * u.w);
}

static void saxpy(cudaStream_t s, int n, float a, const float4* x, float4* y) {
  saxpyKernel<<<blocks(n / 4), blockSize, 0, s>>>(n / 4, a, x, y);
}
PEER(saxpy)

__global__ void triadKernel(int n, double2* __restrict__ a, const double2* __restrict__ b,
                            const double2* __restrict__ c, double scale) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double2 u = b[i], v = c[i];
  a[i] = make_double2(u.x + scale * v.x, u.y + scale * v.y);
}

static void triad(cudaStream_t s, int n, double2* a, const double2* b, const double2* c, double scale) {
  triadKernel<<<blocks(n / 2), blockSize, 0, s>>>(n / 2, a, b, c, scale);
}
PEER(triad)

__global__ void stencilKernel(float* __restrict__ dst, const float* __restrict__ src, int w, int h) {
  int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y == 0 || y >= h - 1) return;
  int i = y * w + x;
  float4 c = *(const float4*)&src[i], n = *(const float4*)&src[i - w], s = *(const float4*)&src[i + w];
  float west = src[i - 1], east = src[i + 4];
  float4 v = make_float4(0.2f * (c.x + west + c.y + n.x + s.x), 0.2f * (c.y + c.x + c.z + n.y + s.y),
                         0.2f * (c.z + c.y + c.w + n.z + s.z), 0.2f * (c.w + c.z + east + n.w + s.w));
  if (x > 0 && x + 4 < w) {
    *(float4*)&dst[i] = v;
    return;
  }
  if (x > 0) dst[i] = v.x;
  dst[i + 1] = v.y, dst[i + 2] = v.z;
  if (x + 4 < w) dst[i + 3] = v.w;
}

static void stencil(cudaStream_t s, int rows, float* dst, const float* src, int w, int h) {
  dim3 threads(blockSize / rows, rows);
  stencilKernel<<<dim3(blocks(w / 4, threads.x), blocks(h, rows)), threads, 0, s>>>(dst, src, w, h);
}
PEER(stencil)

__device__ float normalCDF(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

__device__ void price(float& call, float& put, float s, float k, float y, float rate, float volatility) {
  float spread = volatility * sqrtf(y);
  float d1 = (logf(s / k) + (rate + 0.5f * volatility * volatility) * y) / spread;
  float n1 = normalCDF(d1), n2 = normalCDF(d1 - spread);
  float discounted = k * expf(-rate * y);
  call = s * n1 - discounted * n2;
  put = discounted * (1.0f - n2) - s * (1.0f - n1);
}

__global__ void blackScholesKernel(int n, float4* __restrict__ call, float4* __restrict__ put,
                                   const float4* __restrict__ spot, const float4* __restrict__ strike,
                                   const float4* __restrict__ years, float rate, float volatility) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 s = spot[i], k = strike[i], y = years[i], c, p;
  price(c.x, p.x, s.x, k.x, y.x, rate, volatility);
  price(c.y, p.y, s.y, k.y, y.y, rate, volatility);
  price(c.z, p.z, s.z, k.z, y.z, rate, volatility);
  price(c.w, p.w, s.w, k.w, y.w, rate, volatility);
  call[i] = c, put[i] = p;
}

static void blackScholes(cudaStream_t s, int n, float4* call, float4* put, const float4* spot, const float4* strike,
                         const float4* years, float rate, float volatility) {
  blackScholesKernel<<<blocks(n / 4), blockSize, 0, s>>>(n / 4, call, put, spot, strike, years, rate, volatility);
}
PEER(blackScholes)

// A thread takes four columns of one row.
__global__ void matmulNaiveKernel(float4* __restrict__ c, const float4* __restrict__ a, const float4* __restrict__ b,
                                  int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y, quads = n / 4;
  if (col >= quads || row >= n) return;
  float4 sum = {0, 0, 0, 0};
  auto add = [&](float u, float4 v) { sum.x += u * v.x, sum.y += u * v.y, sum.z += u * v.z, sum.w += u * v.w; };
#pragma unroll 2
  for (int k = 0; k < quads; k++) {
    float4 u = a[row * quads + k];
    const float4* v = b + k * n + col;
    add(u.x, v[0]), add(u.y, v[quads]), add(u.z, v[2 * quads]), add(u.w, v[3 * quads]);
  }
  c[row * quads + col] = sum;
}

static void matmulNaive(cudaStream_t s, int rows, float4* c, const float4* a, const float4* b, int n) {
  dim3 threads(blockSize / rows, rows);
  matmulNaiveKernel<<<dim3(blocks(n / 4, threads.x), blocks(n, rows)), threads, 0, s>>>(c, a, b, n);
}
PEER(matmulNaive)

__global__ void matmulTiledKernel(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b,
                                  int n) {
  __shared__ __align__(16) float as[tile][tile], bs[tile][tile];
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

// The softening keeps x normal, so this is rsqrtf without its test for subnormals.
__device__ float rsqrtNormal(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// A thread takes two bodies, and the block reads the others through shared memory.
__global__ void nbodyKernel(int n, float* __restrict__ acceleration, const float4* __restrict__ bodies) {
  __shared__ float4 others[blockSize];
  int first = 2 * blockIdx.x * blockSize + threadIdx.x;
  float4 p[2] = {bodies[min(first, n - 1)], bodies[min(first + blockSize, n - 1)]};
  float3 a[2] = {};
  for (int base = 0; base < n; base += blockSize) {
    others[threadIdx.x] = base + threadIdx.x < n ? bodies[base + threadIdx.x] : float4{};
    __syncthreads();
#pragma unroll 16
    for (float4 q : others)
#pragma unroll
      for (int k = 0; k < 2; k++) {
        float dx = q.x - p[k].x, dy = q.y - p[k].y, dz = q.z - p[k].z;
        float inverse = rsqrtNormal(0.01f + dx * dx + dy * dy + dz * dz);
        float pull = q.w * inverse * inverse * inverse;
        a[k].x += dx * pull, a[k].y += dy * pull, a[k].z += dz * pull;
      }
    __syncthreads();
  }
#pragma unroll
  for (int k = 0; k < 2; k++)
    if (int i = first + k * blockSize; i < n) ((float3*)acceleration)[i] = a[k];
}

static void nbody(cudaStream_t s, int n, float* acceleration, const float4* bodies) {
  nbodyKernel<<<blocks(n, 2 * blockSize), blockSize, 0, s>>>(n, acceleration, bodies);
}
PEER(nbody)

template <int unroll>
__global__ void mandelbrotKernel(int* __restrict__ steps, int w, int h, int limit, float pixel) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  float cr = x * pixel - 2.0f, ci = y * pixel - 1.25f;
  float zr = 0, zi = 0;
  int n = 0;
  // The limit is a multiple of unroll, so it is tested once for so many steps.
  while (n < limit)
#pragma unroll
    for (int k = 0; k < unroll; k++, n++) {
      if (!(zr * zr + zi * zi <= 4.0f)) goto escaped;
      float real = zr * zr - zi * zi + cr;
      zi = 2.0f * zr * zi + ci;
      zr = real;
    }
escaped:
  steps[y * w + x] = n;
}

static void mandelbrot(cudaStream_t s, int unroll, int* steps, int w, int h, int limit, float pixel) {
  auto kernel = unroll == 16 ? mandelbrotKernel<16> : mandelbrotKernel<4>;
  kernel<<<dim3(blocks(w, 8), blocks(h, 32)), dim3(8, 32), 0, s>>>(steps, w, h, limit, pixel);
}
PEER(mandelbrot)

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

__global__ void histogramKernel(int n, int* __restrict__ bins, const uint4* __restrict__ data) {
  __shared__ int local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    uint4 v = data[i];
    unsigned words[] = {v.x, v.y, v.z, v.w};
#pragma unroll
    for (int k = 0; k < 16; k++) atomicAdd(&local[words[k / 4] >> k % 4 * 8 & 255], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

static void histogram(cudaStream_t s, int grid, int n, int* bins, const uint4* data) {
  histogramKernel<<<grid, blockSize, 0, s>>>(n / 16, bins, data);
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

template <int unroll>
__global__ void spmvKernel(int rows, double* __restrict__ y, const int* __restrict__ rowStart,
                           const int* __restrict__ column, const double* __restrict__ value,
                           const double* __restrict__ x) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double sum = 0;
#pragma unroll unroll
  for (int k = rowStart[row], end = rowStart[row + 1]; k < end; k++) sum += value[k] * x[column[k]];
  y[row] = sum;
}

static void spmv(cudaStream_t s, int unroll, int rows, double* y, const int* rowStart, const int* column,
                 const double* value, const double* x) {
  auto kernel = unroll == 4 ? spmvKernel<4> : unroll == 2 ? spmvKernel<2> : spmvKernel<1>;
  kernel<<<blocks(rows), blockSize, 0, s>>>(rows, y, rowStart, column, value, x);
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
