KERNEL kmeans(int* R member, const float* R features, const float* R centres, int n, int k, int dims) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int best = 0;
  float least = FLT_MAX;
  for (int c = 0; c < k; c++) {
    float dist = 0;
#pragma unroll 8
    for (int d = 0; d < dims; d++) {
      float diff = features[d * n + i] - centres[c * dims + d];
      dist += diff * diff;
    }
    if (dist < least) best = c, least = dist;
  }
  member[i] = best;
}
