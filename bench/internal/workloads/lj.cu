KERNEL lennardJones(float4* R force, const float4* R position, const int* R neighbours, int n, int count,
                    float cutoff2) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 p = position[i], f = {0, 0, 0, 0};
#pragma unroll 4
  for (int j = 0; j < count; j++) {
    float4 q = position[neighbours[j * n + i]];
    float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z, r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoff2) {
      float inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
      float pull = inverse2 * inverse6 * (1.5f * inverse6 - 2);
      f.x += dx * pull, f.y += dy * pull, f.z += dz * pull;
    }
  }
  force[i] = f;
}
