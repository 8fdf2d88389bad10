__device__ inline unsigned priority(unsigned v) {
  v *= 0x9e3779b1;
  v = (v ^ v >> 15) * 0x85ebca6b;
  return v ^ v >> 13;
}

// A colour of 0 is none. Neighbours are fetched four at a time, and the last is repeated to fill the four.
KERNEL colouring(int* R next, const int* R colours, const int* R starts, const int* R neighbours, int n) {
  int v = globalX();
  if (v >= n) return;
  int colour = colours[v];
  if (colour == 0) {
    uint64_t taken = 1;
    unsigned mine = priority(v);
    bool waits = false;
    for (int edge = starts[v], last = starts[v + 1] - 1; edge <= last && !waits; edge += 4) {
#pragma unroll
      for (int k = 0; k < 4; k++) {
        int w = neighbours[min(edge + k, last)], other = colours[w];
        waits |= (other == 0) & (priority(w) > mine);
        taken |= 1ull << other;
      }
    }
    if (!waits) colour = __ffsll(~taken) - 1;
  }
  next[v] = colour;
}
