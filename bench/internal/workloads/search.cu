KERNEL search(int* R places, const unsigned* R sorted, const unsigned* R queries, int n, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned query = queries[i];
  int lo = 0, hi = length;
  while (lo < hi) {
    int middle = unsigned(lo + hi) >> 1;
    if (sorted[middle] < query) lo = middle + 1;
    else hi = middle;
  }
  places[i] = lo;
}
