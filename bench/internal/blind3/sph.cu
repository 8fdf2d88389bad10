template <int unroll>
__device__ void sphDensity(float* R density, const float4* R drops, const int* R start, int n, int side) {
  int i = globalX();
  if (i >= n) return;
  float4 p = drops[i];
  int cx = p.x, cy = p.y, cz = p.z;
  float sum = 0;
  for (int z = max(cz - 1, 0); z <= min(cz + 1, side - 1); z++)
    for (int y = max(cy - 1, 0); y <= min(cy + 1, side - 1); y++)
#pragma unroll 1
      for (int x = max(cx - 1, 0); x <= min(cx + 1, side - 1); x++) {
        const int* cell = start + (z * side + y) * side + x;
#pragma unroll unroll
        for (int k = cell[0], end = cell[1]; k < end; k++) {
          float4 q = drops[k];
          float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z, gap = fmaxf(1 - (dx * dx + dy * dy + dz * dz), 0);
          sum += q.w * gap * gap * gap;
        }
      }
  density[i] = float(315 / (64 * M_PI)) * sum;
}

KERNEL sphDensity1(float* R density, const float4* R drops, const int* R start, int n, int side) {
  sphDensity<1>(density, drops, start, n, side);
}

KERNEL sphDensity4(float* R density, const float4* R drops, const int* R start, int n, int side) {
  sphDensity<4>(density, drops, start, n, side);
}
