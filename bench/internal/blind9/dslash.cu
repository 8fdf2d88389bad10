struct Quark { float2 c[3]; };
struct Link { float2 c[9]; };

// A link has 72 bytes, so it starts on a multiple of 16 on even axes, and its second element does on odd ones.
__device__ __forceinline__ Link loadLink(const float2* R links, unsigned site, int axis) {
  const float2* at = links + site * 36 + axis * 9;
  int odd = axis % 2, single = odd ? 0 : 8;
  Link u;
  u.c[single] = __ldg(at + single);
#pragma unroll
  for (int k = 0; k < 4; k++) {
    float4 two = __ldg(reinterpret_cast<const float4*>(at + odd) + k);
    u.c[odd + 2 * k] = {two.x, two.y}, u.c[odd + 2 * k + 1] = {two.z, two.w};
  }
  return u;
}

__device__ inline void addProduct(float2& sum, float re, float im, float2 z) {
  sum.x = fmaf(-im, z.y, fmaf(re, z.x, sum.x));
  sum.y = fmaf(im, z.x, fmaf(re, z.y, sum.y));
}

KERNEL dslash(Quark* R out, const Quark* R in, const float2* R links, unsigned nx, unsigned ny, unsigned nz, unsigned nt, unsigned n) {
  unsigned site = globalX();
  if (site >= n) return;
  unsigned sides[4] = {nx, ny, nz, nt}, stride = 1, rest = site;
  Quark sum = {};
#pragma unroll
  for (int axis = 0; axis < 4; axis++) {
    unsigned side = sides[axis], at = axis == 3 ? rest : rest % side, span = (side - 1) * stride;
    unsigned ahead = at == side - 1 ? site - span : site + stride, behind = at == 0 ? site + span : site - stride;
    Link forward = loadLink(links, site, axis), backward = loadLink(links, behind, axis);
    Quark next = in[ahead], previous = in[behind];
#pragma unroll
    for (int i = 0; i < 3; i++) {
#pragma unroll
      for (int j = 0; j < 3; j++) {
        addProduct(sum.c[i], forward.c[3 * i + j].x, forward.c[3 * i + j].y, next.c[j]);
        addProduct(sum.c[i], -backward.c[3 * j + i].x, backward.c[3 * j + i].y, previous.c[j]);
      }
    }
    rest /= side, stride *= side;
  }
  out[site] = sum;
}
