KERNEL deposit(float* R density, const float4* R particles, int n, int side) {
  int i = globalX();
  if (i >= n) return;
  float4 p = particles[i];
  int x = p.x, y = p.y, z = p.z;
  auto after = [&](int v) { return v + 1 == side ? 0 : v + 1; };
  int xs[] = {x, after(x)}, ys[] = {y, after(y)}, zs[] = {z, after(z)};
  float fx = p.x - x, fy = p.y - y, fz = p.z - z, wx[] = {1 - fx, fx}, wy[] = {1 - fy, fy}, wz[] = {1 - fz, fz};
#pragma unroll
  for (int k = 0; k < 8; k++)
    atomicAdd(&density[(zs[k / 4] * side + ys[k / 2 % 2]) * side + xs[k % 2]], p.w * wz[k / 4] * wy[k / 2 % 2] * wx[k % 2]);
}
