struct Scales { float of[8][8]; };

KERNEL __launch_bounds__(256) dct(Pack<short, 8>* R out, const Pack<unsigned, 2>* R pixels, int across, int down, Scales scale) {
  constexpr float c1 = 0.49039264f, c2 = 0.46193977f, c3 = 0.41573481f, c4 = 0.35355339f, c5 = 0.27778512f,
                  c6 = 0.19134172f, c7 = 0.09754516f;
  constexpr float basis[8][8] = {{c4, c4, c4, c4, c4, c4, c4, c4},     {c1, c3, c5, c7, -c7, -c5, -c3, -c1},
                                 {c2, c6, -c6, -c2, -c2, -c6, c6, c2}, {c3, -c7, -c1, -c5, c5, c1, c7, -c3},
                                 {c4, -c4, -c4, c4, c4, -c4, -c4, c4}, {c5, -c1, c7, c3, -c3, -c7, c1, -c5},
                                 {c6, -c2, c2, -c6, -c6, c2, -c2, c6}, {c7, -c5, c3, -c1, c1, -c3, c5, -c7}};
  int bx = globalX(), by = globalY();
  if (bx >= across || by >= down) return;
  float rows[8][8] = {};
#pragma unroll
  for (int y = 0; y < 8; y++) {
    auto line = pixels[(8 * by + y) * across + bx];
#pragma unroll
    for (int k = 0; k < 64; k++) rows[y][k / 8] += basis[k / 8][k % 8] * (byteOf(line, k % 8) - 128.f);
  }
#pragma unroll
  for (int v = 0; v < 8; v++) {
    Pack<short, 8> line;
#pragma unroll
    for (int u = 0; u < 8; u++) {
      float sum = 0;
#pragma unroll
      for (int y = 0; y < 8; y++) sum += basis[v][y] * rows[y][u];
      line[u] = __float2int_rn(sum * scale.of[v][u]);
    }
    out[(by * across + bx) * 8 + v] = line;
  }
}
