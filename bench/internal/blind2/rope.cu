// A thread takes 8 pairs. Half a head is so many packs.
KERNEL rope(Halves* R out, const Halves* R in, const int* R positions, const Floats* R cosines, const Floats* R sines,
            int tokens, int heads, unsigned packs) {
  unsigned x = globalX(), token = globalY();
  if (x >= heads * packs || token >= tokens) return;
  unsigned head = x / packs, j = x % packs, at = (token * heads + head) * 2 * packs + j;
  unsigned angle = positions[token] * packs + j;
  Floats a = widen(in[at]), b = widen(in[at + packs]), c = cosines[angle], s = sines[angle], first, second;
#pragma unroll
  for (int k = 0; k < 8; k++) first[k] = a[k] * c[k] - b[k] * s[k], second[k] = b[k] * c[k] + a[k] * s[k];
  out[at] = toHalves(first), out[at + packs] = toHalves(second);
}
