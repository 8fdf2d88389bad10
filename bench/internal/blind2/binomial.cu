struct Option { float spot, strike, years, rate, volatility; };

KERNEL binomial(float* R prices, const Option* R options, int steps) {
  extern __shared__ float tree[];
  float *value = tree, *earlier = tree + steps + 1;
  Option o = options[blockIdx.x];
  float dt = o.years / steps, move = o.volatility * sqrtf(dt);
  float up = expf(move), down = expf(-move), growth = expf(o.rate * dt);
  float p = (growth - down) / (up - down), rise = p / growth, fall = (1 - p) / growth;
  auto exercise = [&](int step, int j) { return o.strike - o.spot * expf(move * (2 * j - step)); };
  for (int j = threadIdx.x; j <= steps; j += blockDim.x) value[j] = fmaxf(exercise(steps, j), 0);
  for (int step = steps - 1; step >= 0; step--) {
    __syncthreads();
#pragma unroll 1
    for (int j = threadIdx.x; j <= step; j += blockDim.x)
      earlier[j] = fmaxf(rise * value[j + 1] + fall * value[j], exercise(step, j));
    float* spare = value;
    value = earlier, earlier = spare;
  }
  if (threadIdx.x == 0) prices[blockIdx.x] = value[0];
}
