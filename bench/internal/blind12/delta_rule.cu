// A warp takes a row of 128, and keeps it in registers.
KERNEL deltaRule(float* R out, float* R next, const float* R state, const float* R queries, const float* R keys, const float* R values,
                 const float2* R gates, unsigned valueSize, unsigned rows) {
  unsigned row = unsigned(globalX()) / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  unsigned head = row / valueSize;
  state += row * 128 + lane, next += row * 128 + lane, queries += head * 128 + lane, keys += head * 128 + lane;
  float2 gate = gates[head];
  float s[4], key[4], query[4], value = values[row], recalled = 0, answer = 0;
#pragma unroll
  for (int k = 0; k < 4; k++) s[k] = state[32 * k], key[k] = keys[32 * k], query[k] = queries[32 * k], recalled += s[k] * key[k];
  float delta = gate.y * (value - gate.x * warpSum(recalled));
#pragma unroll
  for (int k = 0; k < 4; k++) {
    s[k] = gate.x * s[k] + delta * key[k];
    next[32 * k] = s[k];
    answer += s[k] * query[k];
  }
  answer = warpSum(answer);
  if (lane == 0) out[row] = answer;
}
