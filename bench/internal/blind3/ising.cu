__device__ float chance(unsigned site, unsigned sweep) {
  unsigned x = site + sweep * 0x9e3779b9;
  x = (x ^ x >> 16) * 0x7feb352d;
  x = (x ^ x >> 15) * 0x846ca68b;
  return ((x ^ x >> 16) >> 8) * 0x1p-24f;
}

// A thread takes 8 spins.
KERNEL ising(signed char* R next, const signed char* R black, const signed char* R white, int width, int height,
             float beta, unsigned sweep) {
  using Spins = Pack<signed char, 8>;
  int x = 8 * globalX(), y = globalY(), site = y * width + x;
  if (x >= width || y >= height) return;
  auto load = [&](const signed char* spins, int row) { return *(const Spins*)&spins[row * width + x]; };
  Spins own = load(black, y), level = load(white, y);
  Spins up = load(white, (y == 0 ? height : y) - 1), down = load(white, y + 1 == height ? 0 : y + 1);
  bool odd = y & 1;
  int beyond = white[y * width + (odd ? (x + 8 == width ? 0 : x + 8) : (x == 0 ? width : x) - 1)];
#pragma unroll
  for (int k = 0; k < 8; k++) {
    int side = odd ? (k < 7 ? level[k + 1] : beyond) : (k > 0 ? level[k - 1] : beyond);
    int around = up[k] + down[k] + level[k] + side, spin = own[k];
    own[k] = chance(site + k, sweep) < expf(-2 * beta * (spin * around)) ? -spin : spin;
  }
  *(Spins*)&next[site] = own;
}
