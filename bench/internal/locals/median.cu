KERNEL median(float* R out, const float* R x, int count, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float window[11];
#pragma unroll
  for (int n = 0; n < 11; n++) {
    if (n >= width) break;
    float v = x[i + n];
    window[n] = v;
#pragma unroll
    for (int j = n; j > 0; j--) {
      bool moves = window[j - 1] > v;
      window[j] = moves ? window[j - 1] : window[j];
      window[j - 1] = moves ? v : window[j - 1];
    }
  }
  float middle = window[0];
#pragma unroll
  for (int j = 1; j <= 5; j++)
    if (j == width / 2) middle = window[j];
  out[i] = middle;
}
