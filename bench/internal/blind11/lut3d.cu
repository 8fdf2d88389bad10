__device__ inline unsigned toByte(float v) { return unsigned(__saturatef(v) * 255 + 0.5f); }

// A thread takes N pixels. Where parts tie, the corner that depends on their order has no weight.
template <int N>
__device__ void lut3d(Pack<unsigned, N>* R out, const Pack<unsigned, N>* R pixels, const float3* R table, int side, float scale, int n) {
  int i = globalX();
  if (i >= n) return;
  Pack<unsigned, N> in = pixels[i], graded;
  int plane = side * side, across = plane + side + 1;
  float last = side - 2;
#pragma unroll
  for (int k = 0; k < N; k++) {
    float r = byteOf(in, 4 * k) * scale, g = byteOf(in, 4 * k + 1) * scale, b = byteOf(in, 4 * k + 2) * scale;
    float wholeR = fminf(floorf(r), last), wholeG = fminf(floorf(g), last), wholeB = fminf(floorf(b), last);
    int corner = int((wholeR * side + wholeG) * side + wholeB);
    r -= wholeR, g -= wholeG, b -= wholeB;
    float most = fmaxf(fmaxf(r, g), b), least = fminf(fminf(r, g), b), middle = fmaxf(fminf(r, g), fminf(fmaxf(r, g), b));
    int first = r == most ? plane : g == most ? side : 1, third = b == least ? 1 : g == least ? side : plane;
    float3 p = table[corner], q = table[corner + first], u = table[corner + across - third], v = table[corner + across];
    auto blend = [&](float p, float q, float u, float v) { return toByte((1 - most) * p + (most - middle) * q + (middle - least) * u + least * v); };
    graded[k] = blend(p.x, q.x, u.x, v.x) | blend(p.y, q.y, u.y, v.y) << 8 | blend(p.z, q.z, u.z, v.z) << 16 | (in[k] & 0xff000000);
  }
  out[i] = graded;
}

KERNEL lut3d1(Pack<unsigned, 1>* R out, const Pack<unsigned, 1>* R pixels, const float3* R table, int side, float scale, int n) {
  lut3d(out, pixels, table, side, scale, n);
}

KERNEL lut3d4(Pack<unsigned, 4>* R out, const Pack<unsigned, 4>* R pixels, const float3* R table, int side, float scale, int n) {
  lut3d(out, pixels, table, side, scale, n);
}
