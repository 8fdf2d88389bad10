__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
__device__ float3 operator*(float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 xyz(float4 v) { return {v.x, v.y, v.z}; }

KERNEL raytrace(int* R seen, const float4* R nodes, const float4* R spheres, float3 eye, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  float3 dir = {float(2 * x + 1 - w), float(2 * y + 1 - h), float(2 * h)};
  dir = dir * (1 / sqrtf(dot(dir, dir)));
  float3 inverse = {1 / dir.x, 1 / dir.y, 1 / dir.z};
  int best = -1, stack[32];
  float nearest = FLT_MAX;
  stack[0] = 0;
  for (int top = 1; top > 0;) {
    int at = stack[--top];
    float4 lo = nodes[2 * at], hi = nodes[2 * at + 1];
    float3 a = (xyz(lo) - eye) * inverse, b = (xyz(hi) - eye) * inverse;
    float near = fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fmaxf(fminf(a.z, b.z), 0));
    float far = fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fminf(fmaxf(a.z, b.z), nearest));
    if (!(near <= far)) continue;
    int first = __float_as_int(lo.w), count = __float_as_int(hi.w);
    if (count == 0) {
      stack[top++] = first + 1;
      stack[top++] = first;
      continue;
    }
    for (int i = first; i < first + count; i++) {
      float4 s = spheres[i];
      float3 o = eye - xyz(s);
      float along = dot(o, dir);
      float3 miss = o - dir * along;
      float disc = s.w * s.w - dot(miss, miss);
      if (disc < 0) continue;
      float dist = -along - sqrtf(disc);
      if (dist > 0 && dist < nearest) best = i, nearest = dist;
    }
  }
  seen[y * w + x] = best;
}
