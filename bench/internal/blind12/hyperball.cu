using Counter = Pack<unsigned, 16>;

KERNEL hyperBall(Counter* R next, const Counter* R balls, const int* R starts, const int* R neighbours, int n) {
  int v = globalX();
  if (v >= n) return;
  Counter ball = balls[v];
  int end = starts[v + 1];
#pragma unroll 2
  for (int edge = starts[v]; edge < end; edge++) {
    Counter other = balls[neighbours[edge]];
#pragma unroll
    for (int k = 0; k < 16; k++) ball[k] = __vmaxu4(ball[k], other[k]);
  }
  next[v] = ball;
}
