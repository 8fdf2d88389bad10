KERNEL tone(float4* R out, const uchar4* R image, const float* R table, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uchar4 level = image[i];
  out[i] = {table[level.x], table[level.y], table[level.z], table[level.w]};
}
