// n counts groups. A thread keeps its lane from one group to the next, and so its signs.
KERNEL __launch_bounds__(256) hadamard(BFloats* R out, const BFloats* R x, const Floats* R signs, int n) {
  int lane = threadIdx.x & 31;
  Floats flips = signs[lane];
#pragma unroll
  for (int k = 0; k < 8; k++) flips[k] *= 1.0f / 16;
  for (int i = globalX(); i < 32 * n; i += gridDim.x * 256) {
    Floats v = widen(x[i]);
#pragma unroll
    for (int k = 0; k < 8; k++) v[k] *= flips[k];
#pragma unroll
    for (int span = 1; span < 8; span *= 2) {
#pragma unroll
      for (int k = 0; k < 8; k++) {
        if (k & span) continue;
        float a = v[k], b = v[k | span];
        v[k] = a + b, v[k | span] = a - b;
      }
    }
#pragma unroll
    for (int span = 1; span < 32; span *= 2) {
      float sign = lane & span ? -1 : 1;
#pragma unroll
      for (int k = 0; k < 8; k++) v[k] = fmaf(sign, v[k], __shfl_xor_sync(~0u, v[k], span));
    }
    out[i] = toBFloats(v);
  }
}
