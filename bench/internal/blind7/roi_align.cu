struct Box { int image; float left, top, right, bottom; };

// A Between is the pixels on either side of a sample along one axis, and the weight of the second.
struct Between { int lo, hi; float part; };

__device__ inline Between between(float at, int size) {
  at = fminf(fmaxf(at, 0), size - 1);
  int lo = at;
  return {lo, min(lo + 1, size - 1), at - lo};
}

// A thread takes one bin of N channels. The number of channels is a multiple of N.
template <int N>
__device__ void roiAlign(float* R out, const float* R features, const Box* R boxes, int n, int channels, int width, int height) {
  unsigned i = globalX();
  if (i >= n) return;
  unsigned bin = i % 49, first = i / 49 * N, which = first / channels, channel = first - which * channels, area = width * height;
  Box b = boxes[which];
  float stepX = (b.right - b.left) / 14, stepY = (b.bottom - b.top) / 14;
  Between xs[2], ys[2];
#pragma unroll
  for (int s = 0; s < 2; s++) {
    xs[s] = between(b.left + (bin % 7 * 2 + s + 0.5f) * stepX, width);
    ys[s] = between(b.top + (bin / 7 * 2 + s + 0.5f) * stepY, height);
  }
#pragma unroll
  for (int k = 0; k < N; k++) {
    const float* plane = features + (b.image * channels + channel + k) * area;
    float sum = 0;
#pragma unroll
    for (int s = 0; s < 4; s++) {
      Between x = xs[s % 2], y = ys[s / 2];
      auto along = [&](int row) { return (1 - x.part) * __ldg(plane + (row * width + x.lo)) + x.part * __ldg(plane + (row * width + x.hi)); };
      sum += (1 - y.part) * along(y.lo) + y.part * along(y.hi);
    }
    out[(first + k) * 49 + bin] = sum * 0.25f;
  }
}

#define ROI_ALIGN(N)                                                                                                          \
  KERNEL roiAlign##N(float* R out, const float* R features, const Box* R boxes, int n, int channels, int width, int height) { \
    roiAlign<N>(out, features, boxes, n, channels, width, height);                                                            \
  }
ROI_ALIGN(1)
ROI_ALIGN(4)
ROI_ALIGN(8)
