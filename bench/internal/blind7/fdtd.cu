// A thread takes a pack of N cells of a row, which has so many packs. A medium is its decay and its gain.
template <int N, class V = Pack<float, N>>
__device__ void fdtd(V* R ex, V* R ey, V* R ez, const V* R hx, const V* R hy, const V* R hz, const Pack<uint8_t, N>* R kinds,
                     const float2* R media, unsigned packs, unsigned ny, unsigned nz) {
  unsigned i = globalX(), row = i / packs, plane = packs * ny;
  if (row < ny || row >= ny * nz || row % ny == 0) return;
  bool wall = i == row * packs;
  Pack<uint8_t, N> kind = kinds[i];
  V a = ex[i], b = ey[i], c = ez[i], x = hx[i], y = hy[i], z = hz[i];
  V xSouth = hx[i - packs], zSouth = hz[i - packs], xBelow = hx[i - plane], yBelow = hy[i - plane];
  float yWest = hy[i - 1][N - 1], zWest = hz[i - 1][N - 1];
#pragma unroll
  for (int k = 0; k < N; k++) {
    float2 m = media[kind[k]];
    if (k == 0 && wall) m = make_float2(1, 0);
    a[k] = m.x * a[k] + m.y * ((z[k] - zSouth[k]) - (y[k] - yBelow[k]));
    b[k] = m.x * b[k] + m.y * ((x[k] - xBelow[k]) - (z[k] - zWest));
    c[k] = m.x * c[k] + m.y * ((y[k] - yWest) - (x[k] - xSouth[k]));
    yWest = y[k], zWest = z[k];
  }
  ex[i] = a, ey[i] = b, ez[i] = c;
}

#define FDTD(N)                                                                                                \
  KERNEL fdtd##N(Pack<float, N>* R ex, Pack<float, N>* R ey, Pack<float, N>* R ez, const Pack<float, N>* R hx, \
                 const Pack<float, N>* R hy, const Pack<float, N>* R hz, const Pack<uint8_t, N>* R kinds,      \
                 const float2* R media, int packs, int ny, int nz) {                                           \
    fdtd<N>(ex, ey, ez, hx, hy, hz, kinds, media, packs, ny, nz);                                              \
  }
FDTD(1)
FDTD(2)
FDTD(4)
