// N edges of three words each.
template <int N>
struct alignas(4 * N) Edges { int word[3 * N]; };

// A thread takes N edges, and climbs from all their ends together so that the loads overlap.
template <int N>
__device__ void spanningTree(unsigned long long* R lightest, const Edges<N>* R edges, const int* R parents, int n) {
  int i = globalX();
  if (i >= n) return;
  Edges<N> mine = edges[i];
  int ends[2 * N];
#pragma unroll
  for (int k = 0; k < 2 * N; k++) ends[k] = mine.word[k / 2 * 3 + k % 2];
  for (bool climbed = true; climbed;) {
    climbed = false;
#pragma unroll
    for (int k = 0; k < 2 * N; k++) {
      int parent = parents[ends[k]];
      climbed |= parent != ends[k];
      ends[k] = parent;
    }
  }
#pragma unroll
  for (int k = 0; k < N; k++) {
    if (ends[2 * k] == ends[2 * k + 1]) continue;
    unsigned long long rank = (unsigned long long)unsigned(mine.word[3 * k + 2]) << 32 | unsigned(i * N + k);
    atomicMin(lightest + ends[2 * k], rank);
    atomicMin(lightest + ends[2 * k + 1], rank);
  }
}

KERNEL spanningTree1(unsigned long long* R lightest, const Edges<1>* R edges, const int* R parents, int n) {
  spanningTree(lightest, edges, parents, n);
}

KERNEL spanningTree2(unsigned long long* R lightest, const Edges<2>* R edges, const int* R parents, int n) {
  spanningTree(lightest, edges, parents, n);
}

KERNEL spanningTree4(unsigned long long* R lightest, const Edges<4>* R edges, const int* R parents, int n) {
  spanningTree(lightest, edges, parents, n);
}
