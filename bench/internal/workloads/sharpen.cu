__device__ unsigned char sharp(int centre, int n, int s, int e, int w) {
  return min(max(5 * centre - n - s - e - w, 0), 255);
}

KERNEL sharpen(uchar4* R dst, const uchar4* R src, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  uchar4 c = src[y * width + x];
  uchar4 n = src[max(y - 1, 0) * width + x], s = src[min(y + 1, height - 1) * width + x];
  uchar4 w = src[y * width + max(x - 1, 0)], e = src[y * width + min(x + 1, width - 1)];
  dst[y * width + x] = make_uchar4(sharp(c.x, n.x, s.x, e.x, w.x), sharp(c.y, n.y, s.y, e.y, w.y),
                                   sharp(c.z, n.z, s.z, e.z, w.z), c.w);
}
