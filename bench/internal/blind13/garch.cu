struct VarianceModel { double mean, omega, alpha, gamma, beta; };

// days is even.
KERNEL garch(double* R likelihoods, const Pack<double, 2>* R returns, const double* R backcasts, const VarianceModel* R models, int days, int count,
             int assets) {
  constexpr double logTwoPi = 1.8378770664093454836;
  int k = globalX(), asset = globalY(), pairs = days >> 1;
  if (k >= count || asset >= assets) return;
  VarianceModel m = models[k];
  double variance = backcasts[asset], sum = 0, afterLoss = m.alpha + m.gamma;
  returns += asset * pairs;
#pragma unroll 2
  for (int i = 0; i < pairs; i++) {
    Pack<double, 2> two = returns[i];
#pragma unroll
    for (int j = 0; j < 2; j++) {
      double shock = two[j] - m.mean, square = shock * shock;
      sum += log(variance) + square / variance;
      variance = m.omega + (shock < 0 ? afterLoss : m.alpha) * square + m.beta * variance;
    }
  }
  likelihoods[asset * count + k] = -0.5 * (sum + days * logTwoPi);
}
