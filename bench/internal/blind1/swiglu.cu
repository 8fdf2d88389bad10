KERNEL swiglu(BFloats* R out, const BFloats* R gate, const BFloats* R up, int packs) {
  int i = globalX();
  if (i >= packs) return;
  Floats g = widen(gate[i]), u = widen(up[i]);
#pragma unroll
  for (int k = 0; k < 8; k++) g[k] = g[k] / (1 + expf(-g[k])) * u[k];
  out[i] = toBFloats(g);
}
