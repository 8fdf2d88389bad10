struct alignas(8) Swaption { float strike; int tenor; };

constexpr int periods = 80, expiry = 40;
constexpr float accrual = 0.25f, rootAccrual = 0.5f;

__device__ inline float evolve(float rate, float sigma, float shock, float& drift) {
  float scaled = accrual * sigma;
  drift += scaled * rate / (1 + accrual * rate);
  return rate * expf(scaled * drift + sigma * (shock - scaled / 2));
}

// rates starts at expiry.
__device__ __forceinline__ float bookPayoff(const float* rates, const Swaption* R book, int options) {
  float2 legs[periods - expiry];
  float bond = 1, annuity = 0, payoff = 0;
#pragma unroll
  for (int i = 0; i < periods - expiry; i++) {
    bond /= 1 + accrual * rates[i];
    annuity += accrual * bond;
    legs[i] = {bond, annuity};
  }
  for (int k = 0; k < options; k++) {
    Swaption s = book[k];
    float2 leg = legs[s.tenor - 1];
    payoff += fmaxf(leg.x + s.strike * leg.y - 1, 0);
  }
  return payoff;
}

KERNEL liborLocal(float* R values, const float* R shocks, const Pack<float, periods>* R today, const float* R volatilities,
                  const Swaption* R book, int options, int paths) {
  int path = globalX();
  if (path >= paths) return;
  float rates[periods], discount = 1;
#pragma unroll
  for (int i = 0; i < periods; i++) rates[i] = (*today)[i];
#pragma unroll 1
  for (int step = 0; step < expiry; step++) {
    discount /= 1 + accrual * rates[step];
    float shock = rootAccrual * shocks[step * paths + path], drift = 0;
#pragma unroll 4
    for (int i = step + 1; i < periods; i++) rates[i] = evolve(rates[i], volatilities[i - step - 1], shock, drift);
  }
  values[path] = discount * bookPayoff(rates + expiry, book, options);
}

// Each step moves the rates down a place, so that every index is a constant. They go in fours, and those past the last are not used.
KERNEL __launch_bounds__(256, 2) liborRegisters(float* R values, const float* R shocks, const Pack<float, periods>* R today,
                                                const Pack<float, 4>* R volatilities, const Swaption* R book, int options, int paths) {
  int path = globalX();
  if (path >= paths) return;
  float rates[periods], discount = 1;
#pragma unroll
  for (int i = 0; i < periods; i++) rates[i] = (*today)[i];
#pragma unroll 1
  for (int step = 0; step < expiry; step++) {
    discount /= 1 + accrual * rates[0];
    float shock = rootAccrual * shocks[step * paths + path], drift = 0;
#pragma unroll
    for (int i = 0; i < periods; i += 4) {
      if (i < periods - expiry || i < periods - 1 - step) {
        Pack<float, 4> sigma = volatilities[i / 4];
#pragma unroll
        for (int k = 0; k < 4; k++)
          if (i + k + 1 < periods) rates[i + k] = evolve(rates[i + k + 1], sigma[k], shock, drift);
      }
    }
  }
  values[path] = discount * bookPayoff(rates, book, options);
}
