struct Visit { double paths, dependency; int depth; };

// A block of 256 threads takes a source. A depth of -1 is unseen. To read it just before another thread claims it does no harm.
KERNEL __launch_bounds__(256) betweenness(double* R scores, Visit* state, int* queue, int* ends, const int* R sources,
                                          const int* R starts, const int* R neighbours, int n) {
  __shared__ int tail;
  int me = threadIdx.x, source = sources[blockIdx.x], level = 0;
  state += blockIdx.x * n, queue += blockIdx.x * n, ends += blockIdx.x * n;
  for (int v = me; v < n; v += 256) state[v] = v == source ? Visit{1, 0, 0} : Visit{0, 0, -1};
  if (me == 0) queue[0] = source, tail = 1;
  __syncthreads();
  for (int lo = 0, hi = 1; lo < hi && level < n; level++) {
    if (me == 0) ends[level] = hi;
    for (int k = lo + me; k < hi; k += 256) {
      int v = queue[k];
      double paths = state[v].paths;
      for (int edge = __ldg(starts + v), end = __ldg(starts + v + 1); edge < end; edge++) {
        int w = __ldg(neighbours + edge), depth = state[w].depth;
        if (depth < 0 && atomicCAS_block(&state[w].depth, -1, level + 1) < 0) queue[atomicAdd(&tail, 1)] = w;
        if (unsigned(depth) > unsigned(level)) atomicAdd_block(&state[w].paths, paths);
      }
    }
    __syncthreads();
    lo = hi, hi = tail;
    __syncthreads();
  }
  for (level -= 2; level > 0; level--) {
    for (int k = ends[level - 1] + me, hi = ends[level]; k < hi; k += 256) {
      int v = queue[k];
      double share = 0;
      for (int edge = __ldg(starts + v), end = __ldg(starts + v + 1); edge < end; edge++) {
        const Visit& next = state[__ldg(neighbours + edge)];
        if (next.depth == level + 1) share += (1 + next.dependency) / next.paths;
      }
      double dependency = state[v].paths * share;
      state[v].dependency = dependency;
      atomicAdd(scores + v, dependency);
    }
    __syncthreads();
  }
}
