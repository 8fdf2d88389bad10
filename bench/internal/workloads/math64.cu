KERNEL transcend(double* R y, const double* R x, int n, double power) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double v = x[i];
  y[i] = exp(-v) * sin(3 * v) + log(v) * pow(v, power);
}
