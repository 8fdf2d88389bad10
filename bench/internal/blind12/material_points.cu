// A particle's position is at 0, its deformation at 3, its velocity at 12 and its gradient at 15.
using Particle = Pack<float, 24>;

__device__ inline Particle advance(const Particle* R particle, const float4* R grid, int side, float dt) {
  Pack<float, 12> old = *reinterpret_cast<const Pack<float, 12>*>(particle);
  Particle p = {};
  int base[3];
  float offset[3], weights[3][3];
#pragma unroll
  for (int a = 0; a < 3; a++) {
    base[a] = int(old[a] - 0.5f);
    float f = offset[a] = old[a] - base[a];
    weights[a][0] = 0.5f * (1.5f - f) * (1.5f - f), weights[a][1] = 0.75f - (f - 1) * (f - 1), weights[a][2] = 0.5f * (f - 0.5f) * (f - 0.5f);
  }
  grid += (base[2] * side + base[1]) * side + base[0];
#pragma unroll
  for (int k = 0; k < 27; k++) {
    int x = k % 3, y = k / 3 % 3, z = k / 9;
    float4 node = grid[(z * side + y) * side + x];
    float weight = weights[0][x] * (weights[1][y] * weights[2][z]);
    float v[3] = {weight * node.x, weight * node.y, weight * node.z}, arm[3] = {x - offset[0], y - offset[1], z - offset[2]};
#pragma unroll
    for (int a = 0; a < 3; a++) {
      p[12 + a] += v[a];
#pragma unroll
      for (int b = 0; b < 3; b++) p[15 + 3 * a + b] += v[a] * (4 * arm[b]);
    }
  }
#pragma unroll
  for (int a = 0; a < 3; a++) {
    p[a] = old[a] + dt * p[12 + a];
#pragma unroll
    for (int b = 0; b < 3; b++)
      p[3 + 3 * a + b] = old[3 + 3 * a + b] + dt * (p[15 + 3 * a] * old[3 + b] + p[16 + 3 * a] * old[6 + b] + p[17 + 3 * a] * old[9 + b]);
  }
  return p;
}

KERNEL materialPoints(Particle* R next, const Particle* R particles, const float4* R grid, int side, float dt, int n) {
  int i = globalX();
  if (i < n) next[i] = advance(particles + i, grid, side, dt);
}

// A warp writes its particles through shared memory, so that its stores are contiguous. n is a multiple of 32.
KERNEL materialPointsStaged(float4* R next, const Particle* R particles, const float4* R grid, int side, float dt, int n) {
  __shared__ float4 staged[8][32][7];  // the seventh spreads the banks
  int i = globalX(), lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (i >= n) return;
  Particle p = advance(particles + i, grid, side, dt);
#pragma unroll
  for (int k = 0; k < 6; k++) staged[warp][lane][k] = {p[4 * k], p[4 * k + 1], p[4 * k + 2], p[4 * k + 3]};
  __syncwarp();
#pragma unroll
  for (int k = 0; k < 6; k++) {
    unsigned at = 32 * k + lane;
    next[(i - lane) * 6 + at] = staged[warp][at / 6][at % 6];
  }
}
