KERNEL bilateral(float* R dst, const float* R src, int width, int height, int radius, float byPlace, float byValue) {
  int x = globalX(), y = globalY();
  if (x >= width || y >= height) return;
  int left = max(-radius, -x), right = min(radius, width - 1 - x), bottom = min(radius, height - 1 - y);
  float centre = src[y * width + x], sum = 0, total = 0;
  for (int dy = max(-radius, -y); dy <= bottom; dy++) {
    const float* row = src + (y + dy) * width + x;
#pragma unroll 4
    for (int dx = left; dx <= right; dx++) {
      float v = row[dx], far = dx * dx + dy * dy;
      float weight = expf(-far * byPlace - (v - centre) * (v - centre) * byValue);
      sum += weight * v, total += weight;
    }
  }
  dst[y * width + x] = sum / total;
}
