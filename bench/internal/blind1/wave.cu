// A thread keeps its column's five values in registers as it rises.
KERNEL wave(float* R next, const float* R now, const float* R before, const float* R speed, int nx, int ny, int nz) {
  int x = globalX(), y = globalY(), plane = nx * ny;
  if (x < 2 || y < 2 || x >= nx - 2 || y >= ny - 2) return;
  int i = 2 * plane + y * nx + x;
  float below2 = now[i - 2 * plane], below = now[i - plane], u = now[i], above = now[i + plane];
#pragma unroll 4
  for (int z = 2; z < nz - 2; z++, i += plane) {
    const float* p = now + i;
    float above2 = p[2 * plane];
    float near = p[-1] + p[1] + p[-nx] + p[nx] + below + above;
    float far = p[-2] + p[2] + p[-2 * nx] + p[2 * nx] + below2 + above2;
    next[i] = 2 * u - before[i] + speed[i] * (-7.5f * u + 4.f / 3 * near - 1.f / 12 * far);
    below2 = below, below = u, u = above, above = above2;
  }
}
