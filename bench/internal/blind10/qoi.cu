// A pixel is a word, and eight are stored together. The input passes through two aligned words, which hold any chunk and
// reach no further than the end marker. The colours seen are Stride words apart.
template <int Stride>
__device__ __forceinline__ void qoi(Pack<unsigned, 8>* R sprite, const unsigned* R data, unsigned at, int size, unsigned* seen) {
#pragma unroll
  for (int k = 0; k < 64; k++) seen[k * Stride] = 0;
  unsigned c = 0xff000000, run = 0;
  for (int i = 0; i < size / 8; i++) {
    Pack<unsigned, 8> eight;
#pragma unroll
    for (int k = 0; k < 8; k++) {
      if (run > 0) {
        run--;
      } else {
        unsigned low = data[at / 4], high = data[at / 4 + 1], shift = at % 4 * 8;
        unsigned b = low >> shift & 255, rest = __funnelshift_rc(low, high, shift + 8), tag = b >> 6;
        // Both kinds of difference are worked out with no branch. Red and blue have a half word each, so no carry joins them.
        bool luma = tag == 2;
        unsigned green = luma ? (b & 63) + 224 : (b >> 2 & 3) + 254;
        unsigned redBlue = luma ? (green + 248) * 0x10001 + (rest >> 4 & 15) + ((rest & 15) << 16) : (b >> 4 & 3) + ((b & 3) << 16) + 0xfe00fe;
        unsigned shaded = __byte_perm((c & 0xff00ff) + redBlue, c + (green << 8), 0x3250);
        if (tag == 0) c = seen[b * Stride];
        else if (tag < 3) c = __byte_perm(shaded, c, 0x7210);
        else if (b >= 0xfe) c = b == 0xfe ? __byte_perm(rest, c, 0x7210) : rest;
        else run = b & 63;
        at += b >= 0xfe ? b - 250 : 1 + luma;
        seen[__dp4a(c, 0x0b070503u, 0u) % 64 * Stride] = c;
      }
      eight[k] = c;
    }
    sprite[i] = eight;
  }
}

KERNEL qoiLocal(Pack<unsigned, 8>* R pixels, const unsigned* R data, const unsigned* R starts, int size, int n) {
  unsigned seen[64];
  int s = globalX();
  if (s < n) qoi<1>(pixels + s * (size / 8), data, starts[s], size, seen);
}

// Each thread's colours lie in one bank.
KERNEL __launch_bounds__(64) qoiShared(Pack<unsigned, 8>* R pixels, const unsigned* R data, const unsigned* R starts, int size, int n) {
  __shared__ unsigned seen[64 * 64];
  int s = globalX();
  if (s < n) qoi<64>(pixels + s * (size / 8), data, starts[s], size, seen + threadIdx.x);
}
