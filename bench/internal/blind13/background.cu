struct Gaussian { float weight, mean, variance; };

template <int N>
struct alignas(4 * N) Gaussians { Gaussian of[N]; };

// Every index is a constant, so that the modes stay in registers.
__device__ __forceinline__ uint8_t learn(Gaussian (&modes)[5], float x, float rate) {
  float total = 0;
  int matched = -1, label = 255;
#pragma unroll
  for (int k = 0; k < 5; k++) {
    Gaussian& m = modes[k];
    m.weight *= 1 - rate;
    if (matched < 0) {
      float d = x - m.mean;
      if (total < 0.9f && d * d < 16 * m.variance) label = 0;
      if (d * d < 9 * m.variance) {
        matched = k;
        m.weight += rate;
        float pull = rate / m.weight;
        m.mean += pull * d;
        m.variance = fminf(fmaxf(m.variance + pull * (d * d - m.variance), 4), 75);
      }
    }
    total += m.weight;
  }
  if (matched < 0) {
    matched = 4;
    total += rate - modes[4].weight;
    modes[4] = {rate, x, 15};
  }
#pragma unroll
  for (int k = 4; k > 0; k--) {
    Gaussian a = modes[k], b = modes[k - 1];
    if (matched == k && a.weight > b.weight) modes[k] = b, modes[k - 1] = a, matched--;
  }
  float scale = 1 / total;
#pragma unroll
  for (int k = 0; k < 5; k++) modes[k].weight *= scale;
  return label;
}

// A thread takes N pixels, and n counts such runs.
template <int N>
__device__ void background(Pack<uint8_t, N>* R mask, Gaussians<N>* R next, const Gaussians<N>* R model, const Pack<uint8_t, N>* R frame, float rate,
                           int n) {
  int i = globalX();
  if (i >= n) return;
  Pack<uint8_t, N> pixels = frame[i];
  Gaussian modes[N][5];
#pragma unroll
  for (int k = 0; k < 5; k++) {
    Gaussians<N> run = model[k * n + i];
#pragma unroll
    for (int j = 0; j < N; j++) modes[j][k] = run.of[j];
  }
#pragma unroll
  for (int j = 0; j < N; j++) pixels[j] = learn(modes[j], pixels[j], rate);
#pragma unroll
  for (int k = 0; k < 5; k++) {
    Gaussians<N> run;
#pragma unroll
    for (int j = 0; j < N; j++) run.of[j] = modes[j][k];
    next[k * n + i] = run;
  }
  mask[i] = pixels;
}

KERNEL background1(Pack<uint8_t, 1>* R mask, Gaussians<1>* R next, const Gaussians<1>* R model, const Pack<uint8_t, 1>* R frame, float rate, int n) {
  background<1>(mask, next, model, frame, rate, n);
}

KERNEL background2(Pack<uint8_t, 2>* R mask, Gaussians<2>* R next, const Gaussians<2>* R model, const Pack<uint8_t, 2>* R frame, float rate, int n) {
  background<2>(mask, next, model, frame, rate, n);
}
