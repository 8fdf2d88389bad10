__device__ inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

// A thread takes N pairs of units, and units counts such runs.
template <int N, class Run = Pack<unsigned, N>>
__device__ void lstm(Run* R nextHidden, Run* R nextCell, const Run* R cell, const Run* R fromInput, const Run* R fromHidden, const Run* R bias,
                     unsigned units, unsigned batch) {
  unsigned unit = globalX(), row = globalY(), i = row * units + unit;
  if (unit >= units || row >= batch) return;
  Run old = cell[i], hidden, kept;
  float2 gates[N][4];
#pragma unroll
  for (int g = 0; g < 4; g++) {
    unsigned at = (4 * row + g) * units + unit;
    Run x = fromInput[at], y = fromHidden[at], b = bias[g * units + unit];
#pragma unroll
    for (int k = 0; k < N; k++) {
      float2 p = widenHalves(x[k]), q = widenHalves(y[k]), r = widenHalves(b[k]);
      gates[k][g] = {p.x + q.x + r.x, p.y + q.y + r.y};
    }
  }
#pragma unroll
  for (int k = 0; k < N; k++) {
    float2 c = widenHalves(old[k]), *g = gates[k];
    c.x = sigmoid(g[1].x) * c.x + sigmoid(g[0].x) * tanhf(g[2].x);
    c.y = sigmoid(g[1].y) * c.y + sigmoid(g[0].y) * tanhf(g[2].y);
    reinterpret_cast<__half2&>(hidden[k]) = __floats2half2_rn(sigmoid(g[3].x) * tanhf(c.x), sigmoid(g[3].y) * tanhf(c.y));
    reinterpret_cast<__half2&>(kept[k]) = __floats2half2_rn(c.x, c.y);
  }
  nextHidden[i] = hidden, nextCell[i] = kept;
}

#define LSTM(name, N)                                                                                                  \
  KERNEL name(Pack<unsigned, N>* R nextHidden, Pack<unsigned, N>* R nextCell, const Pack<unsigned, N>* R cell,         \
              const Pack<unsigned, N>* R fromInput, const Pack<unsigned, N>* R fromHidden,                             \
              const Pack<unsigned, N>* R bias, int units, int batch) {                                                 \
    lstm<N>(nextHidden, nextCell, cell, fromInput, fromHidden, bias, units, batch);                                    \
  }
LSTM(lstm2, 1)
LSTM(lstm4, 2)
LSTM(lstm8, 4)
