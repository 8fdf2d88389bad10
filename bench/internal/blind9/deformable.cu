struct Level { int width, height, start; };

// A level's four taps, each x, y and weight.
using Taps = Pack<float, 12>;

// A thread takes N channels, and channels and n count such runs.
template <int N>
__device__ void deformable(Pack<float, N>* R out, const Pack<float, N>* R values, const Taps* R taps, const Level* R levels, int depth,
                           unsigned pixels, unsigned heads, unsigned channels, unsigned n) {
  unsigned i = globalX();
  if (i >= n) return;
  unsigned row = i / channels, features = heads * channels, query = i / features;
  int origin = query / pixels * pixels * features + (i - query * features), across = features;
  Pack<float, N> sum = {};
  for (int l = 0; l < depth; l++) {
    Level lv = levels[l];
    Taps four = taps[row * depth + l];
    int first = origin + lv.start * across, down = lv.width * across;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      float x = four[3 * k] * lv.width - 0.5f, y = four[3 * k + 1] * lv.height - 0.5f, weight = four[3 * k + 2];
      int x0 = __float2int_rd(x), y0 = __float2int_rd(y), at = first + y0 * down + x0 * across;
      float fx = x - x0, fy = y - y0;
#pragma unroll
      for (int corner = 0; corner < 4; corner++) {
        int dx = corner % 2, dy = corner / 2;
        Pack<float, N> v = {};
        if (unsigned(x0 + dx) < unsigned(lv.width) && unsigned(y0 + dy) < unsigned(lv.height)) v = values[at + dy * down + dx * across];
        float share = weight * (dy ? fy : 1 - fy) * (dx ? fx : 1 - fx);
#pragma unroll
        for (int c = 0; c < N; c++) sum[c] += share * v[c];
      }
    }
  }
  out[i] = sum;
}

KERNEL deformable4(Pack<float, 4>* R out, const Pack<float, 4>* R values, const Taps* R taps, const Level* R levels, int depth, int pixels,
                   int heads, int channels, int n) {
  deformable(out, values, taps, levels, depth, pixels, heads, channels, n);
}

KERNEL deformable8(Pack<float, 8>* R out, const Pack<float, 8>* R values, const Taps* R taps, const Level* R levels, int depth, int pixels,
                   int heads, int channels, int n) {
  deformable(out, values, taps, levels, depth, pixels, heads, channels, n);
}
