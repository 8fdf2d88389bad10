KERNEL __launch_bounds__(256, 8) attention(float4* R out, const float4* R queries, const uint2* R keys,
                                           const uint2* R values, int heads, int tokens, float scale) {
  int i = globalX(), head = unsigned(i) / 32, lane = threadIdx.x % 32;
  if (head >= heads) return;
  float4 q = queries[i], mix = {};
  q.x *= scale, q.y *= scale, q.z *= scale, q.w *= scale;
  keys += head * tokens * 32 + lane, values += head * tokens * 32 + lane;
  float peak = -INFINITY, total = 0;
#pragma unroll 2
  for (int token = 0; token < tokens; token++) {
    uint2 k = keys[32 * token], v = values[32 * token];
    float2 k0 = widenHalves(k.x), k1 = widenHalves(k.y), v0 = widenHalves(v.x), v1 = widenHalves(v.y);
    float score = warpSum(q.x * k0.x + q.y * k0.y + q.z * k1.x + q.w * k1.y);
    float higher = fmaxf(peak, score), fade = expf(peak - higher), weight = expf(score - higher);
    peak = higher, total = total * fade + weight;
    mix = {mix.x * fade + weight * v0.x, mix.y * fade + weight * v0.y, mix.z * fade + weight * v1.x,
           mix.w * fade + weight * v1.y};
  }
  out[i] = {mix.x / total, mix.y / total, mix.z / total, mix.w / total};
}
