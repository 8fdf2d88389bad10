KERNEL unpack(Pack<unsigned, 4>* R values, const unsigned* R packed, const unsigned* R bases, int quads, int width) {
  unsigned i = globalX();
  if (i >= quads) return;
  unsigned base = bases[i / 32], mask = ~0u >> (32 - width);
  Pack<unsigned, 4> v;
#pragma unroll
  for (int k = 0; k < 4; k++) {
    unsigned bit = (4 * i + k) * width;
    const unsigned* word = packed + bit / 32;
    v[k] = base + (__funnelshift_r(word[0], word[1], bit) & mask);
  }
  values[i] = v;
}
