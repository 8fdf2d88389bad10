__device__ unsigned ror(unsigned x, int n) { return __funnelshift_r(x, x, n); }
__device__ unsigned bigEndian(unsigned x) { return __byte_perm(x, 0, 0x0123); }

__device__ __forceinline__ void absorb(unsigned (&st)[8], unsigned (&w)[16]) {
  constexpr unsigned rounds[64] = {
      0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
      0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
      0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
      0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
      0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
      0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
      0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
      0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
  unsigned a = st[0], b = st[1], c = st[2], d = st[3], e = st[4], f = st[5], g = st[6], h = st[7];
#pragma unroll
  for (int i = 0; i < 64; i++) {
    if (i >= 16) {
      unsigned x = w[(i - 15) & 15], y = w[(i - 2) & 15];
      w[i & 15] += (ror(x, 7) ^ ror(x, 18) ^ x >> 3) + w[(i - 7) & 15] + (ror(y, 17) ^ ror(y, 19) ^ y >> 10);
    }
    unsigned p = h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + ((e & f) ^ (g & ~e)) + rounds[i] + w[i & 15];
    unsigned q = (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + p, d = c, c = b, b = a, a = p + q;
  }
  st[0] += a, st[1] += b, st[2] += c, st[3] += d, st[4] += e, st[5] += f, st[6] += g, st[7] += h;
}

KERNEL hashLeaves(uint4* R sums, const uint4* R data, int n, int size) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned st[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  const uint4* leaf = data + i * (size / 16);
  for (int at = 0; at < size / 16; at += 4) {
    unsigned w[16];
#pragma unroll
    for (int j = 0; j < 4; j++) {
      uint4 v = leaf[at + j];
      w[4 * j] = bigEndian(v.x), w[4 * j + 1] = bigEndian(v.y);
      w[4 * j + 2] = bigEndian(v.z), w[4 * j + 3] = bigEndian(v.w);
    }
    absorb(st, w);
  }
  unsigned last[16] = {0x80000000};
  last[15] = 8 * size;
  absorb(st, last);
  sums[2 * i] = make_uint4(st[0], st[1], st[2], st[3]);
  sums[2 * i + 1] = make_uint4(st[4], st[5], st[6], st[7]);
}
