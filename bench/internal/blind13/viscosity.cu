// w and h include the halo.
KERNEL viscosity(double* R q, const double* R density, const double* R pressure, const double* R u, const double* R v, const double* R dx,
                 const double* R dy, int w, int h) {
  constexpr double tiny = 1e-16;
  int x = globalX() + 1, y = globalY() + 1, i = y * w + x;
  if (x >= w - 1 || y >= h - 1) return;
  double u00 = u[i], u10 = u[i + 1], u01 = u[i + w], u11 = u[i + w + 1], v00 = v[i], v10 = v[i + 1], v01 = v[i + w], v11 = v[i + w + 1];
  double a = dx[x], b = dy[y], rho = density[i];
  double px = pressure[i + 1] - pressure[i - 1], py = pressure[i + w] - pressure[i - w];
  px /= a + dx[x + 1], py /= b + dy[y + 1];
  double du = (u10 + u11) - (u00 + u01), dv = (v01 + v11) - (v00 + v10), result = 0;
  if (a * du + b * dv < 0) {
    double shear = 0.5 * (u01 + u11 - u00 - u10) / b + 0.5 * (v10 + v11 - v00 - v01) / a;
    double limiter = (0.5 * du / a * px * px + 0.5 * dv / b * py * py + shear * px * py) / fmax(px * px + py * py, tiny);
    if (limiter <= 0) {
      px = fmax(fabs(px), tiny), py = fmax(fabs(py), tiny);
      double slope = sqrt(px * px + py * py), length = fmin(a * slope / px, b * slope / py);
      result = 2 * rho * length * length * limiter * limiter;
    }
  }
  q[i] = result;
}
