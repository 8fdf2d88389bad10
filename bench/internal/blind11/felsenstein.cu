using Bases = Pack<double, 4>;

// So many lanes share a site's bases. With two, a warp's stores are contiguous.
template <int Lanes>
__device__ void felsenstein(double2* R parent, double* R logScales, const Bases* R left, const Bases* R right, const Bases* R toLeft,
                            const Bases* R toRight, unsigned sites) {
  constexpr int each = 4 / Lanes;
  unsigned site = unsigned(globalX()) / Lanes, lane = threadIdx.x % Lanes;
  if (site >= sites) return;
  double joint[4][each], greatest = 0;
#pragma unroll
  for (int rate = 0; rate < 4; rate++) {
    Bases x = left[rate * sites + site], y = right[rate * sites + site];
#pragma unroll
    for (int k = 0; k < each; k++) {
      Bases p = toLeft[4 * rate + lane * each + k], q = toRight[4 * rate + lane * each + k];
      joint[rate][k] = (p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3]) * (q[0] * y[0] + q[1] * y[1] + q[2] * y[2] + q[3] * y[3]);
      greatest = fmax(greatest, joint[rate][k]);
    }
  }
  if (Lanes == 2) greatest = fmax(greatest, __shfl_xor_sync(~0u, greatest, 1));
  double scale = 1 / greatest;
#pragma unroll
  for (int rate = 0; rate < 4; rate++)
#pragma unroll
    for (int k = 0; k < each; k += 2) parent[(rate * sites + site) * 2 + lane + k / 2] = {joint[rate][k] * scale, joint[rate][k + 1] * scale};
  if (lane == 0) logScales[site] = log(greatest);
}

KERNEL __launch_bounds__(256) felsenstein1(double2* R parent, double* R logScales, const Bases* R left, const Bases* R right,
                                           const Bases* R toLeft, const Bases* R toRight, int sites) {
  felsenstein<1>(parent, logScales, left, right, toLeft, toRight, sites);
}

KERNEL __launch_bounds__(256) felsenstein2(double2* R parent, double* R logScales, const Bases* R left, const Bases* R right,
                                           const Bases* R toLeft, const Bases* R toRight, int sites) {
  felsenstein<2>(parent, logScales, left, right, toLeft, toRight, sites);
}
