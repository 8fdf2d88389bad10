// A thread takes N features, and width counts such runs.
template <int N>
__device__ void splitAttention(Pack<__nv_bfloat162, N / 2>* R out, const Pack<float, N>* R parts, const float* R logs, int splits, int width,
                               int queries) {
  int i = globalX(), query = globalY();
  if (i >= width || query >= queries) return;
  logs += query * splits, parts += query * splits * width + i;
  float most = -FLT_MAX, total = 0, sum[N] = {};
#pragma unroll 8
  for (int split = 0; split < splits; split++) most = fmaxf(most, logs[split]);
#pragma unroll 4
  for (int split = 0; split < splits; split++) {
    Pack<float, N> part = parts[split * width];
    float weight = expf(logs[split] - most);
    total += weight;
#pragma unroll
    for (int k = 0; k < N; k++) sum[k] += weight * part[k];
  }
  Pack<__nv_bfloat162, N / 2> result;
#pragma unroll
  for (int k = 0; k < N / 2; k++) result[k] = __floats2bfloat162_rn(sum[2 * k] / total, sum[2 * k + 1] / total);
  using Words = Pack<unsigned, N / 2>;  // which are stored at once
  reinterpret_cast<Words*>(out)[query * width + i] = reinterpret_cast<Words&>(result);
}

KERNEL splitAttention4(Pack<__nv_bfloat162, 2>* R out, const Pack<float, 4>* R parts, const float* R logs, int splits, int width, int queries) {
  splitAttention<4>(out, parts, logs, splits, width, queries);
}

KERNEL splitAttention8(Pack<__nv_bfloat162, 4>* R out, const Pack<float, 8>* R parts, const float* R logs, int splits, int width, int queries) {
  splitAttention<8>(out, parts, logs, splits, width, queries);
}
