struct Water { double depth, px, py; };

__device__ Water operator+(Water a, Water b) { return {a.depth + b.depth, a.px + b.px, a.py + b.py}; }
__device__ Water operator-(Water a, Water b) { return {a.depth - b.depth, a.px - b.px, a.py - b.py}; }
__device__ Water operator*(Water a, double k) { return {a.depth * k, a.px * k, a.py * k}; }

__device__ Water fluxX(Water a) {
  double u = a.px / a.depth;
  return {a.px, a.px * u + 9.81 / 2 * a.depth * a.depth, a.py * u};
}

__device__ Water fluxY(Water a) {
  double v = a.py / a.depth;
  return {a.py, a.px * v, a.py * v + 9.81 / 2 * a.depth * a.depth};
}

KERNEL shallowWater(Water* R next, const Water* R now, int cols, int rows, double ratio) {
  int x = globalX(), y = globalY();
  if (x >= cols || y >= rows) return;
  Water west = now[y * cols + (x == 0 ? cols : x) - 1], east = now[y * cols + (x + 1 == cols ? 0 : x + 1)];
  Water south = now[((y == 0 ? rows : y) - 1) * cols + x], north = now[(y + 1 == rows ? 0 : y + 1) * cols + x];
  Water flow = (fluxX(west) + fluxY(south)) - (fluxX(east) + fluxY(north));
  next[y * cols + x] = (west + east + south + north) * 0.25 + flow * ratio;
}
