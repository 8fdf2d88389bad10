// NVIDIA's libraries as a C++ program calls them. Handles, descriptors and workspaces are made
// once, outside the timing, and last as long as the process.
#include <cublas_v2.h>
#include <curand.h>
#include <cusparse.h>

#include "peer.h"

static void* allocate(size_t bytes) {
  void* memory;
  check(cudaMalloc(&memory, bytes));
  return memory;
}

static cublasHandle_t cublas(cudaStream_t s, cublasPointerMode_t mode) {
  constexpr size_t workspaceBytes = 32 << 20;
  static void* workspace = allocate(workspaceBytes);
  static cublasHandle_t handle;
  if (!handle) check(cublasCreate(&handle));
  check(cublasSetStream(handle, s));
  check(cublasSetWorkspace(handle, workspace, workspaceBytes));
  check(cublasSetPointerMode(handle, mode));
  return handle;
}

static void gemm(cudaStream_t s, float* c, const void* a, const void* b, int n, cudaDataType type) {
  const float one = 1, zero = 0;
  check(cublasGemmEx(cublas(s, CUBLAS_POINTER_MODE_HOST), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, type, n, a, type, n,
                     &zero, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

static void gemmSingle(cudaStream_t s, float* c, void* a, void* b, int n) { gemm(s, c, a, b, n, CUDA_R_32F); }
PEER(gemmSingle)

static void gemmBrain(cudaStream_t s, float* c, void* a, void* b, int n) { gemm(s, c, a, b, n, CUDA_R_16BF); }
PEER(gemmBrain)

// product is y = Ax.
static struct {
  cusparseHandle_t handle;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t x, y;
  void* workspace;
  const double one = 1, zero = 0;

  template <class Routine, class Last>
  void call(Routine routine, Last last) {
    check(routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  }
} product;

static void prepareProduct(cudaStream_t s, int n, int entries, int* rowStart, int* col, double* val, double* y, double* x) {
  check(cusparseCreate(&product.handle));
  check(cusparseSetStream(product.handle, s));
  check(cusparseCreateCsr(&product.a, n, n, entries, rowStart, col, val, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  check(cusparseCreateDnVec(&product.x, n, x, CUDA_R_64F));
  check(cusparseCreateDnVec(&product.y, n, y, CUDA_R_64F));
  size_t bytes;
  product.call(cusparseSpMV_bufferSize, &bytes);
  product.workspace = allocate(bytes);
}
PEER(prepareProduct)

static void multiply(cudaStream_t) { product.call(cusparseSpMV, product.workspace); }
PEER(multiply)

// The solver of examples/cg: the Jacobi preconditioner, scalars on the device, one graph for a
// batch of iterations, and the residual's norm in each.
struct Scalars {
  double rz, rzNext, pq, alpha, minusAlpha, beta, rr;
};

__global__ void findAlpha(Scalars* v) { v->alpha = v->rz / v->pq, v->minusAlpha = -v->alpha; }
__global__ void findBeta(Scalars* v) { v->beta = v->rzNext / v->rz, v->rz = v->rzNext; }

// cuBLAS has no vector routine for these two steps.
__global__ void precondition(int n, double* __restrict__ z, const double* __restrict__ r, const double* __restrict__ invDiag) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = r[i] * invDiag[i];
}

__global__ void turn(int n, double* __restrict__ p, const double* __restrict__ z, const Scalars* __restrict__ v) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i] = z[i] + v->beta * p[i];
}

static cudaGraphExec_t iterations;

// startCG takes x = 0 and r = b.
static void startCG(cudaStream_t s, int n, int entries, int* rowStart, int* col, double* val, double* invDiag, double* x,
                    double* r, double* work, int batch) {
  double *p = work, *q = p + n, *z = q + n;
  auto v = reinterpret_cast<Scalars*>(z + n);
  prepareProduct(s, n, entries, rowStart, col, val, q, p);
#if CUSPARSE_VERSION >= 12300
  product.call(cusparseSpMV_preprocess, product.workspace);
#endif
  auto h = cublas(s, CUBLAS_POINTER_MODE_DEVICE);
  const int threads = 256, blocks = (n + threads - 1) / threads;
  precondition<<<blocks, threads, 0, s>>>(n, p, r, invDiag);
  check(cublasDdot(h, n, r, 1, p, 1, &v->rz));

  check(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  for (int i = 0; i < batch; i++) {
    multiply(s);
    check(cublasDdot(h, n, p, 1, q, 1, &v->pq));
    findAlpha<<<1, 1, 0, s>>>(v);
    check(cublasDaxpy(h, n, &v->alpha, p, 1, x, 1));
    check(cublasDaxpy(h, n, &v->minusAlpha, q, 1, r, 1));
    check(cublasDdot(h, n, r, 1, r, 1, &v->rr));
    precondition<<<blocks, threads, 0, s>>>(n, z, r, invDiag);
    check(cublasDdot(h, n, r, 1, z, 1, &v->rzNext));
    findBeta<<<1, 1, 0, s>>>(v);
    turn<<<blocks, threads, 0, s>>>(n, p, z, v);
  }
  cudaGraph_t graph;
  check(cudaStreamEndCapture(s, &graph));
  check(cudaGraphInstantiateWithFlags(&iterations, graph, 0));
}
PEER(startCG)

static void advanceCG(cudaStream_t s) { check(cudaGraphLaunch(iterations, s)); }
PEER(advanceCG)

static curandGenerator_t philox(cudaStream_t s) {
  static curandGenerator_t g;
  if (!g) {
    check(curandCreateGenerator(&g, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    // This ordering lets cuRAND fit its launch to the GPU.
    check(curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_DYNAMIC));
  }
  check(curandSetStream(g, s));
  return g;
}

static void uniform32(cudaStream_t s, float* dst, size_t n) { check(curandGenerateUniform(philox(s), dst, n)); }
PEER(uniform32)

static void uniform64(cudaStream_t s, double* dst, size_t n) { check(curandGenerateUniformDouble(philox(s), dst, n)); }
PEER(uniform64)

static void normal32(cudaStream_t s, float* dst, size_t n) { check(curandGenerateNormal(philox(s), dst, n, 0, 1)); }
PEER(normal32)

static void normal64(cudaStream_t s, double* dst, size_t n) { check(curandGenerateNormalDouble(philox(s), dst, n, 0, 1)); }
PEER(normal64)
