// A thread takes 4 channels of a pixel.
KERNEL depthwise(Pack<float, 4>* R out, const Pack<float, 4>* R in, const Pack<float, 4>* R weights,
                 const Pack<float, 4>* R bias, int rows, int cols, int quads) {
  int along = globalX(), row = globalY(), pitch = cols * quads;
  if (along >= pitch || row >= rows) return;
  int c = unsigned(along) % quads, at = row * pitch + along;
  auto sum = bias[c];
#pragma unroll
  for (int k = 0; k < 9; k++) {
    int dy = k / 3 - 1, dx = (k % 3 - 1) * quads;
    Pack<float, 4> v = {}, w = weights[k * quads + c];
    if (unsigned(row + dy) < rows && unsigned(along + dx) < pitch) v = in[at + dy * pitch + dx];
#pragma unroll
    for (int j = 0; j < 4; j++) sum[j] += v[j] * w[j];
  }
#pragma unroll
  for (int j = 0; j < 4; j++) sum[j] = fminf(fmaxf(sum[j], 0), 6);
  out[at] = sum;
}
