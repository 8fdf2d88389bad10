KERNEL triangles(int* R counts, const int* R start, const int* R from, const int* R to, int n) {
  int edge = globalX();
  if (edge >= n) return;
  int u = from[edge], v = to[edge], count = 0;
  for (int i = start[u], iEnd = start[u + 1], j = start[v], jEnd = start[v + 1]; i < iEnd && j < jEnd;) {
    int a = to[i], b = to[j];
    count += a == b, i += a <= b, j += a >= b;
  }
  counts[edge] = count;
}
