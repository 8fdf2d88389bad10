// A gradient is a word: dx in its low half, and dy in its high half.
__device__ inline int steepness(int g) { return abs(int(short(g))) + abs(g >> 16); }

// A thread takes N pixels, and width counts such runs. It keeps the magnitudes around them in registers.
template <int N>
__device__ void canny(Pack<unsigned, N / 4>* R edges, const Pack<int, N>* R gradients, int width, int height, int low, int high) {
  int x = globalX(), y = globalY();
  if (x >= width || y >= height) return;
  int m[3][N + 2];
  Pack<int, N> mine;
#pragma unroll
  for (int r = 0; r < 3; r++) {
    bool inside = r == 1 || unsigned(y + r - 1) < unsigned(height);
    const Pack<int, N>* at = gradients + ((y + r - 1) * width + x);
    Pack<int, N> run = {};
    if (inside) run = *at;
    if (r == 1) mine = run;
    m[r][0] = steepness(inside && x > 0 ? at[-1][N - 1] : 0);
    m[r][N + 1] = steepness(inside && x + 1 < width ? at[1][0] : 0);
#pragma unroll
    for (int k = 0; k < N; k++) m[r][k + 1] = steepness(run[k]);
  }
  Pack<unsigned, N / 4> grades = {};
#pragma unroll
  for (int k = 0; k < N; k++) {
    int gx = short(mine[k]), gy = mine[k] >> 16, size = m[1][k + 1];
    unsigned dx = abs(gx), rise = abs(gy) << 15;
    bool level = rise < dx * 13573, upright = rise > dx * (13573 + 65536), falling = (gx ^ gy) >= 0;
    int before = level ? m[1][k] : upright ? m[0][k + 1] : falling ? m[0][k] : m[0][k + 2];
    int after = level ? m[1][k + 2] : upright ? m[2][k + 1] : falling ? m[2][k + 2] : m[2][k];
    if (size > max(low, before) && size >= after) grades[k / 4] |= (size > high ? 2u : 1u) << k % 4 * 8;
  }
  edges[y * width + x] = grades;
}

KERNEL canny4(Pack<unsigned, 1>* R edges, const Pack<int, 4>* R gradients, int width, int height, int low, int high) {
  canny<4>(edges, gradients, width, height, low, high);
}

KERNEL canny8(Pack<unsigned, 2>* R edges, const Pack<int, 8>* R gradients, int width, int height, int low, int high) {
  canny<8>(edges, gradients, width, height, low, high);
}
