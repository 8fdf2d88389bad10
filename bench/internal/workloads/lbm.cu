__device__ int wrap(int v, int n) { return v < 0 ? v + n : v >= n ? v - n : v; }

KERNEL lbm(float* R dst, const float* R src, int nx, int ny, int nz, float omega) {
  constexpr int cx[19] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
  constexpr int cy[19] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
  constexpr int cz[19] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  int cells = nx * ny * nz;
  float f[19], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
  for (int q = 0; q < 19; q++) {
    f[q] = src[q * cells + (wrap(z - cz[q], nz) * ny + wrap(y - cy[q], ny)) * nx + wrap(x - cx[q], nx)];
    rho += f[q], ux += cx[q] * f[q], uy += cy[q] * f[q], uz += cz[q] * f[q];
  }
  float inverse = 1 / rho;
  ux *= inverse, uy *= inverse, uz *= inverse;
  float base = 1 - 1.5f * (ux * ux + uy * uy + uz * uz);
#pragma unroll
  for (int q = 0; q < 19; q++) {
    float weight = q == 0 ? 1.f / 3 : q < 7 ? 1.f / 18 : 1.f / 36;
    float cu = cx[q] * ux + cy[q] * uy + cz[q] * uz;
    float equilibrium = weight * rho * (base + cu * (3 + 4.5f * cu));
    dst[q * cells + (z * ny + y) * nx + x] = f[q] + omega * (equilibrium - f[q]);
  }
}
