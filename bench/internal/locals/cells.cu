KERNEL cells(double3* R forces, const double3* R atoms, const int* R start, int n, int side) {
  constexpr double cutoff = 2.5;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double3 p = atoms[i], f = {};
  int cx = p.x / cutoff, cy = p.y / cutoff, cz = p.z / cutoff;
  for (int z = max(cz - 1, 0); z <= min(cz + 1, side - 1); z++)
    for (int y = max(cy - 1, 0); y <= min(cy + 1, side - 1); y++)
      for (int x = max(cx - 1, 0); x <= min(cx + 1, side - 1); x++) {
        int c = (z * side + y) * side + x;
        for (int j = start[c], end = start[c + 1]; j < end; j++) {
          double3 q = atoms[j], d = {p.x - q.x, p.y - q.y, p.z - q.z};
          double r2 = d.x * d.x + d.y * d.y + d.z * d.z;
          if (r2 >= cutoff * cutoff || r2 == 0) continue;
          double inverse = 1 / r2, sixth = inverse * inverse * inverse, k = 24 * inverse * sixth * (2 * sixth - 1);
          f.x += k * d.x, f.y += k * d.y, f.z += k * d.z;
        }
      }
  forces[i] = f;
}
