// A particle, or the fields at a node, moved 8 bytes at a time.
struct alignas(8) TwoVectors { float3 a, b; };

__device__ inline float3 addScaled(float3 a, float3 b, float s) { return {a.x + b.x * s, a.y + b.y * s, a.z + b.z * s}; }
__device__ inline float3 cross(float3 a, float3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
__device__ inline float onePlusSquare(float3 a) { return 1 + a.x * a.x + a.y * a.y + a.z * a.z; }

__device__ inline TwoVectors loadVectors(const float2* R p) {
  float2 first = p[0], second = p[1], third = p[2];
  return {{first.x, first.y, second.x}, {second.y, third.x, third.y}};
}

KERNEL boris(float2* R next, const float2* R particles, const float2* R grid, int side, float kick, float dt, int n) {
  int i = globalX();
  if (i >= n) return;
  TwoVectors p = loadVectors(particles + 3 * i);
  int x = p.a.x, y = p.a.y, z = p.a.z, first = (z * side + y) * side + x;
  float fx = p.a.x - x, fy = p.a.y - y, fz = p.a.z - z;
  float3 electric = {}, magnetic = {};
#pragma unroll
  for (int k = 0; k < 8; k++) {
    TwoVectors corner = loadVectors(grid + 3 * (first + (k / 4 * side + k / 2 % 2) * side) + 3 * (k % 2));
    float w = (k & 4 ? fz : 1 - fz) * (k & 2 ? fy : 1 - fy) * (k & 1 ? fx : 1 - fx);
    electric = addScaled(electric, corner.a, w), magnetic = addScaled(magnetic, corner.b, w);
  }
  float3 u = addScaled(p.b, electric, kick);
  float s = kick / sqrtf(onePlusSquare(u));
  float3 turn = {magnetic.x * s, magnetic.y * s, magnetic.z * s};
  u = addScaled(u, cross(addScaled(u, cross(u, turn), 1), turn), 2 / onePlusSquare(turn));
  u = addScaled(u, electric, kick);
  float3 at = addScaled(p.a, u, dt / sqrtf(onePlusSquare(u)));
  next += 3 * i;
  next[0] = {at.x, at.y}, next[1] = {at.z, u.x}, next[2] = {u.y, u.z};
}
