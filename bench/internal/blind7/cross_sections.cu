struct alignas(16) Ingredient { unsigned first, end; double density; };
struct alignas(16) Neutron { double energy; int material; };
using GridPoint = Pack<double, 6>;  // the energy, and then the cross sections

KERNEL crossSections(double* R out, const Neutron* R neutrons, const GridPoint* R points, const Ingredient* R ingredients,
                     const int* R starts, int count) {
  int i = globalX();
  if (i >= count) return;
  Neutron n = neutrons[i];
  double sum[5] = {};
  for (int k = starts[n.material], end = starts[n.material + 1]; k < end; k++) {
    Ingredient in = ingredients[k];
    unsigned below = in.first;
    for (unsigned above = in.end - 1; above - below > 1;) {
      unsigned middle = (below + above) / 2;
      if (points[middle][0] > n.energy) above = middle;
      else below = middle;
    }
    GridPoint lo = points[below], hi = points[below + 1];
    double part = (n.energy - lo[0]) / (hi[0] - lo[0]);
#pragma unroll
    for (int r = 0; r < 5; r++) sum[r] += in.density * (lo[r + 1] + part * (hi[r + 1] - lo[r + 1]));
  }
#pragma unroll
  for (int r = 0; r < 5; r++) out[5 * i + r] = sum[r];
}
