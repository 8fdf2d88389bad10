using HalfPairs = Pack<__half2, 4>;

__device__ inline HalfPairs largestOf(HalfPairs a, HalfPairs b, HalfPairs c) {
#pragma unroll
  for (int k = 0; k < 4; k++) a[k] = __hmax2_nan(__hmax2_nan(a[k], b[k]), c[k]);
  return a;
}

// loadPairs goes through a uint4, since __half2 has a copy constructor that would split the access.
__device__ inline HalfPairs loadPairs(const uint4* R p) {
  uint4 words = *p;
  return reinterpret_cast<HalfPairs&>(words);
}

// A thread takes eight channels of Rows outputs, one under another, and channels counts such eights.
// A window that overhangs the edge repeats a pixel, which leaves its largest the same.
template <int Rows>
__device__ void maxPool(uint4* R out, const uint4* R in, unsigned outSide, unsigned channels, unsigned n) {
  unsigned i = globalX();
  if (i >= n) return;
  unsigned width = outSide * channels, y = i / width * Rows, across = i % width, channel = across % channels;
  unsigned pitch = 2 * width, at = 2 * y * pitch + 2 * across - channel, left = across < channels ? 0 : channels;
  auto rowLargest = [&](unsigned p) { return largestOf(loadPairs(in + (p - left)), loadPairs(in + p), loadPairs(in + (p + channels))); };
  HalfPairs above = rowLargest(y % outSide == 0 ? at : at - pitch);
#pragma unroll
  for (int k = 0; k < Rows; k++, at += 2 * pitch) {
    HalfPairs below = rowLargest(at + pitch), largest = largestOf(above, rowLargest(at), below);
    out[(y + k) * width + across] = reinterpret_cast<uint4&>(largest);
    above = below;
  }
}

KERNEL maxPool1(uint4* R out, const uint4* R in, int outSide, int channels, int n) { maxPool<1>(out, in, outSide, channels, n); }
KERNEL maxPool2(uint4* R out, const uint4* R in, int outSide, int channels, int n) { maxPool<2>(out, in, outSide, channels, n); }
KERNEL maxPool4(uint4* R out, const uint4* R in, int outSide, int channels, int n) { maxPool<4>(out, in, outSide, channels, n); }
