// The four mesh points that a position touches on one axis, as offsets.
struct Spline { unsigned at[4]; float weight[4], slope[4]; };

__device__ __forceinline__ Spline spline(float position, unsigned side, unsigned stride) {
  constexpr float sixth = 1.0f / 6;
  unsigned first = position;
  float f = position - first, g = 1 - f;
  Spline s = {{},
              {sixth * g * g * g, 4 * sixth + f * f * (f / 2 - 1), 4 * sixth + g * g * (g / 2 - 1), sixth * f * f * f},
              {-g * g / 2, f * (1.5f * f - 2), g * (2 - 1.5f * g), f * f / 2}};
#pragma unroll
  for (unsigned k = 0; k < 4; k++) s.at[k] = min(first + k, first + k - side) * stride;
  return s;
}

KERNEL ewald(float3* R forces, const float4* R atoms, const float* R mesh, int side, int n) {
  int me = globalX();
  if (me >= n) return;
  float4 a = atoms[me];
  Spline x = spline(a.x, side, side * side), y = spline(a.y, side, side), z = spline(a.z, side, 1);
  float3 f = {};
#pragma unroll
  for (int i = 0; i < 4; i++) {
    float3 plane = {};
#pragma unroll
    for (int j = 0; j < 4; j++) {
      float value = 0, slope = 0;
#pragma unroll
      for (int k = 0; k < 4; k++) {
        float potential = mesh[x.at[i] + y.at[j] + z.at[k]];
        value += z.weight[k] * potential, slope += z.slope[k] * potential;
      }
      plane.x += y.weight[j] * value, plane.y += y.slope[j] * value, plane.z += y.weight[j] * slope;
    }
    f.x += x.slope[i] * plane.x, f.y += x.weight[i] * plane.y, f.z += x.weight[i] * plane.z;
  }
  forces[me] = {-a.w * f.x, -a.w * f.y, -a.w * f.z};
}
