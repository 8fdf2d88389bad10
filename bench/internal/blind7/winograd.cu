__device__ inline void transformSix(float& d0, float& d1, float& d2, float& d3, float& d4, float& d5) {
  float a = d4 - 4 * d2, b = d3 - 4 * d1, c = d4 - d2, e = d3 - d1;
  d0 = fmaf(4, d0, fmaf(-5, d2, d4)), d5 = fmaf(4, d1, fmaf(-5, d3, d5));
  d1 = a + b, d2 = a - b, d3 = c + 2 * e, d4 = c - 2 * e;
}

// A thread takes a pack of N channels of a tile. A pixel has so many packs.
template <int N>
__device__ void winograd(Pack<float, N>* R out, const Pack<float, N>* R x, unsigned tiles, unsigned side, unsigned packs) {
  unsigned me = globalX(), matrix = tiles * packs, across = side / 4;
  if (me >= matrix) return;
  unsigned tile = me / packs, band = tile / across, image = band / across;
  unsigned top = (band - image * across) * 4 - 1, left = (tile - band * across) * 4 - 1;  // these may wrap
  unsigned corner = ((image * side + top) * side + left) * packs + (me - tile * packs);
  Pack<float, N> d[6][6];
#pragma unroll
  for (int i = 0; i < 6; i++) {
#pragma unroll
    for (int j = 0; j < 6; j++) {
      d[i][j] = {};
      if ((i % 5 || top + i < side) && (j % 5 || left + j < side)) d[i][j] = x[corner + (i * side + j) * packs];
    }
#pragma unroll
    for (int k = 0; k < N; k++) transformSix(d[i][0][k], d[i][1][k], d[i][2][k], d[i][3][k], d[i][4][k], d[i][5][k]);
  }
#pragma unroll
  for (int j = 0; j < 6; j++) {
#pragma unroll
    for (int k = 0; k < N; k++) transformSix(d[0][j][k], d[1][j][k], d[2][j][k], d[3][j][k], d[4][j][k], d[5][j][k]);
#pragma unroll
    for (int i = 0; i < 6; i++) out[(i * 6 + j) * matrix + me] = d[i][j];
  }
}

#define WINOGRAD(N)                                                                                      \
  KERNEL winograd##N(Pack<float, N>* R out, const Pack<float, N>* R x, int tiles, int side, int packs) { \
    winograd<N>(out, x, tiles, side, packs);                                                             \
  }
WINOGRAD(1)
WINOGRAD(2)
WINOGRAD(4)
