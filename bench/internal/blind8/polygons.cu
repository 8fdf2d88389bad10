// A match is its point and its polygon.
KERNEL polygons(bool* R inside, const int2* R matches, const double2* R points, const double2* R vertices, const int* R starts, int n) {
  int i = globalX();
  if (i >= n) return;
  int2 m = matches[i];
  int first = starts[m.y], end = starts[m.y + 1];
  double2 p = points[m.x], a = vertices[end - 1];
  bool odd = false, wasAbove = a.y > p.y;
#pragma unroll 4
  for (int k = first; k < end; k++) {
    double2 b = vertices[k];
    bool above = b.y > p.y;
    if (above != wasAbove) odd ^= p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y);
    a = b, wasAbove = above;
  }
  inside[i] = odd;
}
