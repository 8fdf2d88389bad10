// A thread takes 4 values of a row in each of N planes, and keeps the differences within the plane before.
template <int N>
__device__ void lorenzo(Pack<uint16_t, 4>* R codes, const float* R field, unsigned side, float stepsPerUnit) {
  unsigned x = 4 * globalX(), y = globalY() % side, z = globalY() / side * N, plane = side * side;
  if (x >= side || z >= side) return;
  auto alongRow = [&](unsigned i, bool inside) {
    Pack<float, 4> v = {};
    if (inside) v = *reinterpret_cast<const Pack<float, 4>*>(field + i);
    int left = __float2int_rn((inside && x ? field[i - 1] : 0) * stepsPerUnit);
    Pack<int, 4> d;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      int steps = __float2int_rn(v[k] * stepsPerUnit);
      d[k] = steps - left, left = steps;
    }
    return d;
  };
  auto inPlane = [&](unsigned i, bool inside) {
    Pack<int, 4> d = alongRow(i, inside), above = alongRow(i - side, inside && y);
#pragma unroll
    for (int k = 0; k < 4; k++) d[k] -= above[k];
    return d;
  };
  unsigned i = z * plane + y * side + x;
  Pack<int, 4> before = inPlane(i - plane, z > 0);
#pragma unroll
  for (int j = 0; j < N; j++, i += plane) {
    Pack<int, 4> d = inPlane(i, true);
    Pack<uint16_t, 4> out;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      unsigned code = d[k] - before[k] + 512;
      out[k] = code < 1024 ? code : 0;
    }
    codes[i / 4] = out;
    before = d;
  }
}

KERNEL lorenzo4(Pack<uint16_t, 4>* R codes, const float* R field, int side, float stepsPerUnit) { lorenzo<4>(codes, field, side, stepsPerUnit); }
KERNEL lorenzo8(Pack<uint16_t, 4>* R codes, const float* R field, int side, float stepsPerUnit) { lorenzo<8>(codes, field, side, stepsPerUnit); }
