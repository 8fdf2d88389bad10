struct alignas(16) Option { double forward, strike, years, price; };

KERNEL impliedVol(double* R vols, const Option* R options, int n) {
  int i = globalX();
  if (i >= n) return;
  Option o = options[i];
  double half = o.strike < o.forward ? -0.5 : 0.5, scale = half * -1.4142135623730951, peak = o.forward * 0.3989422804014327;
  double moneyness = log(o.forward / o.strike), deviation = fmax(sqrt(2 * fabs(moneyness)), 1e-3);
#pragma unroll 1
  for (int k = 0; k < 32; k++) {
    double d = moneyness / deviation + deviation / 2;
    double price = half * (o.forward * erfc(scale * d) - o.strike * erfc(scale * (d - deviation)));
    double step = (price - o.price) / (peak * exp(-d * d / 2));
    deviation -= step;
    if (fabs(step) < 1e-8) break;
  }
  vols[i] = deviation / sqrt(o.years);
}
