// A smile is a forward rate and an expiry, and a quote is a strike and a volatility.
KERNEL sabr(double* R misfits, const Pack<double, 4>* R models, const double2* R smiles, const double2* R quotes, int trials, int strikes,
            int count) {
  int trial = globalX(), s = globalY();
  if (trial >= trials || s >= count) return;
  Pack<double, 4> model = models[s * trials + trial];
  double2 smile = smiles[s];
  double alpha = model[0], beta = model[1], rho = model[2], nu = model[3], skew = 1 - beta, scale = nu / alpha, sum = 0;
  // The drift is a quadratic in the volatility at the money.
  double square = skew * skew / 24, linear = rho * beta * nu / 4, constant = (2 - 3 * rho * rho) * nu * nu / 24;
  for (int k = 0; k < strikes; k++) {
    double2 quote = quotes[s * strikes + k];
    double level = pow(smile.x * quote.x, skew / 2), moneyness = log(smile.x / quote.x), z = scale * level * moneyness;
    double ratio = fabs(z) > 1e-6 ? z / log((sqrt(1 - 2 * rho * z + z * z) + z - rho) / (1 - rho)) : 1 - rho * z / 2;
    double c = skew * skew * moneyness * moneyness, atMoney = alpha / level, drift = (square * atMoney + linear) * atMoney + constant;
    double miss = atMoney / (1 + c * (1.0 / 24 + c * (1.0 / 1920))) * ratio * (1 + drift * smile.y) - quote.y;
    sum += miss * miss;
  }
  misfits[s * trials + trial] = sqrt(sum / strikes);
}
