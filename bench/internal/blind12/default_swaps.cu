struct alignas(16) Swap {
  double maturity, coupon, recovery;
  long long name;
};

// The search's length depends only on count, so a warp stays together.
__device__ inline double curveAt(const double* R times, const double* R logs, int count, double time) {
  int i = 0;
  for (int left = count - 1; left > 1; left -= left / 2)
    if (times[i + left / 2] < time) i += left / 2;
  double share = (time - times[i]) / (times[i + 1] - times[i]);
  return exp(logs[i] + share * (logs[i + 1] - logs[i]));
}

KERNEL defaultSwaps(double* R values, const Swap* R swaps, const double* R times, const double* R discounts, const double* R survivals, int count,
                    int n) {
  int i = globalX();
  if (i >= n) return;
  Swap s = swaps[i];
  survivals += int(s.name) * count;
  double protection = 0, premium = 0, alive = curveAt(times, survivals, count, s.maturity);
  for (double end = s.maturity; end > 0; end -= 0.25) {
    double start = fmax(end - 0.25, 0.0), before = curveAt(times, survivals, count, start);
    double loss = (before - alive) * curveAt(times, discounts, count, (start + end) / 2);
    protection += loss;
    premium += (end - start) * (alive * curveAt(times, discounts, count, end) + loss / 2);
    alive = before;
  }
  values[i] = (1 - s.recovery) * protection - s.coupon * premium;
}
