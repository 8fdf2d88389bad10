KERNEL relax(int* R next, const int* R distance, const int* R start, const int2* R roads, int n) {
  int v = globalX();
  if (v >= n) return;
  int here = distance[v];
  if (here == INT32_MAX) return;
#pragma unroll 4
  for (int k = start[v], end = start[v + 1]; k < end; k++) {
    int2 road = roads[k];
    if (int d = here + road.y; d < distance[road.x]) atomicMin(&next[road.x], d);
  }
}
