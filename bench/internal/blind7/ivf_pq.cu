struct Probe { int query, list, first; };

// A block of 256 threads takes a probe.
KERNEL __launch_bounds__(256) ivfPQ(float* R distances, const Probe* R probes, const float* R queries, const float* R centres,
                                    const Floats* R words, const Pack<unsigned, 4>* R codes, const int* R starts) {
  __shared__ Floats residual[16];
  __shared__ float table[16][256];
  int me = threadIdx.x;
  Probe p = probes[blockIdx.x];
  int first = starts[p.list], count = starts[p.list + 1] - first;
  if (me < 128) residual[me / 8][me % 8] = queries[p.query * 128 + me] - centres[p.list * 128 + me];
  __syncthreads();
#pragma unroll 4
  for (int part = 0; part < 16; part++) {
    Floats r = residual[part], word = words[part * 256 + me];
    float sum = 0;
#pragma unroll
    for (int d = 0; d < 8; d++) sum += (r[d] - word[d]) * (r[d] - word[d]);
    table[part][me] = sum;
  }
  __syncthreads();
  codes += first, distances += p.first;
#pragma unroll 2
  for (int k = me; k < count; k += 256) {
    Pack<unsigned, 4> code = codes[k];
    float sum = table[0][byteOf(code, 0)];
#pragma unroll
    for (int part = 1; part < 16; part++) sum += table[part][byteOf(code, part)];
    distances[k] = sum;
  }
}
