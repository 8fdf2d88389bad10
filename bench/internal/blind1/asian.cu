struct Contract { double spot, strike, rate, volatility, years; };

__device__ double uniform(uint64_t& state) {
  uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return (((z ^ z >> 31) >> 11) + 1) * 0x1p-53;
}

KERNEL asian(double* R payoff, Contract c, int n, int steps) {
  int path = globalX();
  if (path >= n) return;
  double dt = c.years / steps, drift = (c.rate - c.volatility * c.volatility / 2) * dt, shock = c.volatility * sqrt(dt);
  uint64_t state = uint64_t(path) << 32;
  double price = c.spot, sum = 0;
  for (int k = 0; k < steps; k++) {
    double radius = sqrt(-2 * log(uniform(state)));
    price *= exp(drift + shock * (radius * cospi(2 * uniform(state))));
    sum += price;
  }
  payoff[path] = exp(-c.rate * c.years) * fmax(sum / steps - c.strike, 0.0);
}
