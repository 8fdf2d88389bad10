__device__ inline float square(float x) { return x * x; }

__device__ inline float upwindRate(const float* R phi, float speed, int step) {
  if (speed < 0) step = -step;
  float p0 = phi[-3 * step], p1 = phi[-2 * step], p2 = phi[-step], p3 = phi[0], p4 = phi[step], p5 = phi[2 * step];
  float a = p1 - p0, b = p2 - p1, c = p3 - p2, d = p4 - p3, e = p5 - p4;
  float w1 = 0.1f / square(13.f / 12 * square(a - 2 * b + c) + 0.25f * square(a - 4 * b + 3 * c) + 1e-6f);
  float w2 = 0.6f / square(13.f / 12 * square(b - 2 * c + d) + 0.25f * square(b - d) + 1e-6f);
  float w3 = 0.3f / square(13.f / 12 * square(c - 2 * d + e) + 0.25f * square(3 * c - 4 * d + e) + 1e-6f);
  return fabsf(speed) * ((w1 * (2 * a - 7 * b + 11 * c) + w2 * (5 * c - b + 2 * d) + w3 * (2 * c + 5 * d - e)) / (6 * (w1 + w2 + w3)));
}

KERNEL levelSet(float* R next, const float* R phi, const float3* R flow, int n, float dt) {
  int x = globalX(), y = globalY(), z = blockIdx.z, side = n + 6;
  if (x >= n || y >= n) return;
  int cell = (z * n + y) * n + x;
  float3 v = flow[cell];
  phi += ((z + 3) * side + y + 3) * side + x + 3;
  next[cell] = *phi - dt * (upwindRate(phi, v.x, 1) + upwindRate(phi, v.y, side) + upwindRate(phi, v.z, side * side));
}
