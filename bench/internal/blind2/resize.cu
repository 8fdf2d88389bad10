struct Normal { float mean[3], scale[3]; };
struct Between { int lo, hi; float part; };

__device__ Between nearest(int i, float ratio, int n) {
  float at = fmaxf((i + 0.5f) * ratio - 0.5f, 0);
  int lo = at;
  return {lo, min(lo + 1, n - 1), at - lo};
}

__device__ float between(float a, float b, float part) { return a + (b - a) * part; }

// A thread takes N pixels of a row.
template <int N>
__device__ void resize(float* R dst, const unsigned char* R src, int w, int h, int fromW, int fromH, Normal norm) {
  int x = N * globalX(), y = globalY();
  if (x >= w || y >= h) return;
  Between rows = nearest(y, float(fromH) / h, fromH);
  const unsigned char *top = src + 3 * rows.lo * fromW, *bottom = src + 3 * rows.hi * fromW;
  Pack<float, N> v[3];
#pragma unroll
  for (int k = 0; k < N; k++) {
    auto [left, right, part] = nearest(x + k, float(fromW) / w, fromW);
#pragma unroll
    for (int c = 0; c < 3; c++) {
      float upper = between((top + 3 * left)[c], (top + 3 * right)[c], part);
      float lower = between((bottom + 3 * left)[c], (bottom + 3 * right)[c], part);
      v[c][k] = (between(upper, lower, rows.part) - norm.mean[c]) * norm.scale[c];
    }
  }
#pragma unroll
  for (int c = 0; c < 3; c++) *(Pack<float, N>*)&dst[(c * h + y) * w + x] = v[c];
}

KERNEL resize2(float* R dst, const unsigned char* R src, int w, int h, int fromW, int fromH, Normal norm) {
  resize<2>(dst, src, w, h, fromW, fromH, norm);
}

KERNEL resize4(float* R dst, const unsigned char* R src, int w, int h, int fromW, int fromH, Normal norm) {
  resize<4>(dst, src, w, h, fromW, fromH, norm);
}
