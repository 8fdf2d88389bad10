constexpr float hydrogenShare = 1.008 / (15.9994 + 2 * 1.008), halfBase = 0.081649, altitude = 0.057736;
constexpr float toOxygen = 2 * hydrogenShare * altitude, toBase = altitude - toOxygen;

struct Vector {
  float x, y, z;
  __device__ Vector operator+(Vector b) const { return {x + b.x, y + b.y, z + b.z}; }
  __device__ Vector operator-(Vector b) const { return {x - b.x, y - b.y, z - b.z}; }
  __device__ Vector operator*(float s) const { return {x * s, y * s, z * s}; }
  __device__ float dot(Vector b) const { return x * b.x + y * b.y + z * b.z; }
  __device__ Vector cross(Vector b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
  __device__ Vector unit() const { return *this * rsqrtf(dot(*this)); }
};

struct Water { Vector a, b, c; };

__device__ __forceinline__ Water settled(Water old, Water velocity, float dt) {
  Water moved = {old.a + velocity.a * dt, old.b + velocity.b * dt, old.c + velocity.c * dt};
  Vector oldB = old.b - old.a, oldC = old.c - old.a, newB = moved.b - moved.a, newC = moved.c - moved.a;
  Vector newA = (newB + newC) * -hydrogenShare, centre = moved.a - newA;
  Vector ez = oldB.cross(oldC).unit(), ex = newA.cross(ez).unit(), ey = ez.cross(ex);
  auto local = [&](Vector v) { return Vector{ex.dot(v), ey.dot(v), ez.dot(v)}; };
  Vector b0 = local(oldB), c0 = local(oldC), a1 = local(newA), b1 = local(newB + newA), c1 = local(newC + newA);
  float sinPhi = a1.z * (1 / toOxygen), cosPhi = sqrtf(1 - sinPhi * sinPhi), sinPsi = (b1.z - c1.z) / (2 * halfBase * cosPhi);
  float bx = -halfBase * sqrtf(1 - sinPsi * sinPsi);
  float by = -toBase * cosPhi - halfBase * sinPsi * sinPhi, cy = -toBase * cosPhi + halfBase * sinPsi * sinPhi;
  float alpha = bx * (b0.x - c0.x) + b0.y * by + c0.y * cy, beta = bx * (c0.y - b0.y) + b0.x * by + c0.x * cy;
  float gamma = b0.x * b1.y - b1.x * b0.y + c0.x * c1.y - c1.x * c0.y, norm = alpha * alpha + beta * beta;
  float sinTheta = (alpha * gamma - beta * sqrtf(norm - gamma * gamma)) / norm, cosTheta = sqrtf(1 - sinTheta * sinTheta);
  auto place = [&](float x, float y, float z) {
    return centre + ex * (x * cosTheta - y * sinTheta) + ey * (x * sinTheta + y * cosTheta) + ez * z;
  };
  return {place(0, toOxygen * cosPhi, a1.z), place(bx, by, b1.z), place(-bx, cy, c1.z)};
}

KERNEL settleDirect(Water* R out, const Water* R positions, const Water* R velocities, float dt, int n) {
  int i = globalX();
  if (i < n) out[i] = settled(positions[i], velocities[i], dt);
}

// A block's 128 molecules pass through shared memory, so that they are read and written 16 bytes at a time.
KERNEL __launch_bounds__(128) settleStaged(float4* R out, const float4* R positions, const float4* R velocities, float dt) {
  constexpr int quads = 128 * sizeof(Water) / 16;
  __shared__ union { float4 quad[quads]; Water water[128]; } x, v;
  int me = threadIdx.x, at = blockIdx.x * quads + me;
#pragma unroll
  for (int k = 0; k < quads; k += 128)
    if (k + 128 <= quads || me + k < quads) x.quad[me + k] = positions[at + k], v.quad[me + k] = velocities[at + k];
  __syncthreads();
  x.water[me] = settled(x.water[me], v.water[me], dt);
  __syncthreads();
#pragma unroll
  for (int k = 0; k < quads; k += 128)
    if (k + 128 <= quads || me + k < quads) out[at + k] = x.quad[me + k];
}
