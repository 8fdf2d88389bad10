// A block of 8×8×8 threads takes an element. The matrix is also kept transposed, so that no read of it has a bank conflict.
// A metric is rr, rs, rt, ss, st and tt.
KERNEL __launch_bounds__(512) spectral(double* R w, const double* R u, const Pack<double, 6>* R metrics, const double* R derivative) {
  using Row = Pack<double, 8>;
  __shared__ Row d[8], transposed[8], field[8][8], flux[3][8][8];
  int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z, node = blockIdx.x * 512 + k * 64 + j * 8 + i;
  Pack<double, 6> g = metrics[node];
  field[k][j][i] = u[node];
  if (k == 0) d[j][i] = derivative[j * 8 + i];
  if (k == 1) transposed[j][i] = derivative[i * 8 + j];
  __syncthreads();
  double ur = 0, us = 0, ut = 0;
#pragma unroll
  for (int l = 0; l < 8; l++) {
    ur += transposed[l][i] * field[k][j][l];
    us += transposed[l][j] * field[k][l][i];
    ut += d[k][l] * field[l][j][i];
  }
  flux[0][k][j][i] = g[0] * ur + g[1] * us + g[2] * ut;
  flux[1][k][j][i] = g[1] * ur + g[3] * us + g[4] * ut;
  flux[2][k][j][i] = g[2] * ur + g[4] * us + g[5] * ut;
  __syncthreads();
  double wr = 0, ws = 0, wt = 0;
#pragma unroll
  for (int l = 0; l < 8; l++) {
    wr += d[l][i] * flux[0][k][j][l];
    ws += d[l][j] * flux[1][k][l][i];
    wt += transposed[k][l] * flux[2][l][j][i];
  }
  w[node] = wr + ws + wt;
}
