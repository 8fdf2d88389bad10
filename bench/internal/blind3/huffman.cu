// A thread gathers 16 symbols for each store.
KERNEL huffman(Pack<unsigned char, 16>* R out, const unsigned* R stream, const int* R starts, const uint4* R codes, int n,
               int packs) {
  __shared__ __align__(16) uchar2 table[1024];
  for (int i = threadIdx.x; i < 128; i += blockDim.x) ((uint4*)table)[i] = codes[i];
  __syncthreads();
  int chunk = globalX();
  if (chunk >= n) return;
  const unsigned* next = stream + starts[chunk];
  uint64_t window = 0;
  int have = 0;
  for (int p = 0; p < packs; p++) {
    Pack<unsigned char, 16> text;
#pragma unroll
    for (int k = 0; k < 16; k++) {
      if (have < 10) window |= uint64_t(*next++) << (32 - have), have += 32;
      uchar2 c = table[window >> 54];
      text[k] = c.x, window <<= c.y, have -= c.y;
    }
    out[chunk * packs + p] = text;
  }
}
