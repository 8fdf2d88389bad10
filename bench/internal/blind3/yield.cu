struct alignas(16) Bond { double price, coupon, fraction; long long payments; };

KERNEL yield(double* R rates, const Bond* R bonds, int n) {
  int i = globalX();
  if (i >= n) return;
  Bond b = bonds[i];
  int payments = b.payments;
  double rate = b.coupon / b.price;
  for (int round = 0; round < 50; round++) {
    double step = 1 / (1 + rate), discount = pow(step, b.fraction), worth = 0, slope = 0, time = b.fraction;
    auto pay = [&](double cash) { worth += cash * discount, slope -= time * (cash * discount); };
#pragma unroll 4
    for (int k = 1; k < payments; k++) pay(b.coupon), discount *= step, time += 1;
    pay(b.coupon + 100);
    double change = (worth - b.price) / (slope * step);
    rate -= change;
    if (fabs(change) < 1e-10) break;
  }
  rates[i] = rate;
}
