struct BitWriter {
  uint64_t* out;
  int room;  // in words, and below zero once some are dropped
  uint64_t pending = 0;
  int count = 0;

  // v has n bits, at most 64.
  __device__ void write(uint64_t v, int n) {
    pending |= v << count;
    if (count + n >= 64) {
      if (room-- > 0) *out++ = pending;
      pending = v >> 1 >> (63 - count);
    }
    count = (count + n) & 63;
  }
};

__device__ inline void lift(int& x, int& y, int& z, int& w) {
  x = (x + w) >> 1, w -= x;
  z = (z + y) >> 1, y -= z;
  x = (x + z) >> 1, z -= x;
  w = (w + y) >> 1, y -= w;
  w += y >> 1, y -= w >> 1;
}

// A thread takes a cube, of which there are across on each axis. Each plane is shifted out of the top of the coefficients.
KERNEL zfp(uint64_t* R out, const Pack<float, 4>* R field, unsigned across, int words) {
  constexpr int bySequency[64] = {
      0, 1, 4, 16, 5, 17, 20, 2, 8, 32, 21, 6, 9, 18, 24, 33, 36, 3, 12, 48, 22, 25, 37, 10, 34, 40, 7, 13, 19, 28, 49, 52,
      26, 38, 41, 23, 29, 53, 11, 14, 35, 44, 50, 56, 42, 27, 30, 39, 45, 54, 57, 15, 51, 60, 43, 46, 58, 31, 55, 61, 47, 59, 62, 63,
  };
  unsigned cube = globalX(), x = cube % across, y = cube / across % across, z = cube / across / across, side = 4 * across;
  if (z >= across) return;
  Pack<float, 4> rows[16];
  float largest = 0;
#pragma unroll
  for (int r = 0; r < 16; r++) rows[r] = field[((4 * z + r / 4) * side + 4 * y + r % 4) * across + x];
#pragma unroll
  for (int i = 0; i < 64; i++) largest = fmaxf(largest, fabsf(rows[i / 4][i % 4]));
  int exponent = largest == 0 ? 0 : max((__float_as_int(largest) >> 23) - 126, -96), c[64];
  float scale = __int_as_float((127 + 30 - exponent) << 23);
#pragma unroll
  for (int i = 0; i < 64; i++) c[i] = rows[i / 4][i % 4] * scale;
#pragma unroll
  for (int i = 0; i < 64; i += 4) lift(c[i], c[i + 1], c[i + 2], c[i + 3]);
#pragma unroll
  for (int i = 0; i < 16; i++) {
    int at = i / 4 * 16 + i % 4;
    lift(c[at], c[at + 4], c[at + 8], c[at + 12]);
  }
#pragma unroll
  for (int i = 0; i < 16; i++) lift(c[i], c[i + 16], c[i + 32], c[i + 48]);
  unsigned coefficients[64];
#pragma unroll
  for (int i = 0; i < 64; i++) coefficients[i] = (c[bySequency[i]] + 0xaaaaaaaau) ^ 0xaaaaaaaau;

  BitWriter w = {out + cube * words, words};
  w.write(exponent + 127, 8);
  int active = 0;
#pragma unroll 1
  for (int k = 0; k < 32 && w.room > 0; k++) {
    unsigned low = 0, high = 0;
#pragma unroll
    for (int i = 31; i >= 0; i--) {
      low = __funnelshift_l(coefficients[i], low, 1), high = __funnelshift_l(coefficients[32 + i], high, 1);
      coefficients[i] *= 2, coefficients[32 + i] *= 2;
    }
    uint64_t plane = uint64_t(high) << 32 | low, rest = active < 64 ? plane >> active : 0;
    w.write(plane ^ rest << (active & 63), active);
    while (rest != 0) {
      int run = __ffsll(rest);
      w.write(1, 1);
      w.write(rest & -rest, run);
      rest = rest >> 1 >> (run - 1), active += run;
    }
    if (active < 64) w.write(0, 1);
  }
  while (w.room > 0) w.write(0, 64);
}
