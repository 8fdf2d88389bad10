struct alignas(8) Predictor { int coefficients[12], order, shift; };

// A thread takes N samples, and size counts such runs. It keeps them and the 12 before them in registers.
template <int N>
__device__ void flac(Pack<unsigned, N>* R residuals, const int4* R samples, const Predictor* R predictors, int size, int frames) {
  int x = globalX(), f = globalY();
  if (x >= size || f >= frames) return;
  Predictor p = predictors[f];
  samples += (f * size + x) * (N / 4);
  int window[12 + N];
#pragma unroll
  for (int k = 0; k < 3 + N / 4; k++) {
    int4 four = {};
    if (k >= 3 || x * (N / 4) + k >= 3) four = samples[k - 3];
    window[4 * k] = four.x, window[4 * k + 1] = four.y, window[4 * k + 2] = four.z, window[4 * k + 3] = four.w;
  }
  Pack<unsigned, N> folded;
#pragma unroll
  for (int i = 0; i < N; i++) {
    int64_t guess = 0;
#pragma unroll
    for (int k = 0; k < 12; k++) guess += int64_t(p.coefficients[k]) * window[11 + i - k];
    int miss = window[12 + i] - (N * x + i >= p.order ? int(guess >> p.shift) : 0);
    folded[i] = unsigned(miss) << 1 ^ miss >> 31;
  }
  residuals[f * size + x] = folded;
}

KERNEL flac4(Pack<unsigned, 4>* R residuals, const int4* R samples, const Predictor* R predictors, int size, int frames) {
  flac(residuals, samples, predictors, size, frames);
}

KERNEL flac8(Pack<unsigned, 8>* R residuals, const int4* R samples, const Predictor* R predictors, int size, int frames) {
  flac(residuals, samples, predictors, size, frames);
}
