struct Call { double spot, strike, years, rate, variance, kappa, theta, sigma, rho; };

// The numbers here are far from overflow and from zero, so nothing is scaled.
struct Complex {
  double re, im;
  __device__ double norm() const { return re * re + im * im; }
  __device__ Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  __device__ Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  __device__ Complex operator*(double b) const { return {re * b, im * b}; }
  __device__ Complex operator*(Complex b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  __device__ Complex operator/(Complex b) const { return *this * Complex{b.re, -b.im} * (1 / b.norm()); }
  __device__ Complex fromOne() const { return {1 - re, -im}; }
};

__device__ inline Complex complexSqrt(Complex z) {
  double large = sqrt((sqrt(z.norm()) + fabs(z.re)) / 2), small = z.im / (2 * large);
  return z.re >= 0 ? Complex{large, small} : Complex{fabs(small), copysign(large, z.im)};
}

__device__ inline Complex complexExp(Complex z) {
  Complex unit;
  sincos(z.im, &unit.im, &unit.re);
  return unit * exp(z.re);
}

// A node is its u and its weight.
KERNEL heston(double* R prices, const Call* R calls, const double2* R nodes, int n, int points) {
  int i = globalX();
  if (i >= n) return;
  Call c = calls[i];
  double moneyness = log(c.spot / c.strike) + c.rate * c.years, sigma2 = c.sigma * c.sigma, lean = c.sigma * c.rho;
  double meanScale = c.kappa * c.theta / sigma2, nowScale = c.variance / sigma2, sum = 0;
  for (int k = 0; k < points; k++) {
    double2 node = nodes[k];
    double u = node.x;
    Complex xi = {c.kappa - lean / 2, -lean * u}, square = xi * xi;
    Complex d = complexSqrt({square.re + sigma2 * (u * u + 0.25), square.im}), gap = xi - d;
    Complex g = gap / (xi + d), decay = complexExp(d * -c.years), rest = (g * decay).fromOne(), ratio = rest / g.fromOne();
    Complex mean = gap * c.years - Complex{log(ratio.norm()), 2 * atan2(ratio.im, ratio.re)};
    Complex exponent = mean * meanScale + gap * decay.fromOne() / rest * nowScale;
    sum += node.y * exp(exponent.re) * cos(exponent.im + u * moneyness);
  }
  prices[i] = c.spot * (1 - exp(-moneyness / 2) * sum / 3.141592653589793);
}
