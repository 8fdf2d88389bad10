// middle works on two pixels at once, in the halves of each word.
__device__ unsigned middle(unsigned (&v)[9]) {
#pragma unroll
  for (int i = 0; i < 5; i++)
#pragma unroll
    for (int j = i + 1; j < 9; j++) {
      unsigned low = __vminu2(v[i], v[j]);
      v[j] = __vmaxu2(v[i], v[j]), v[i] = low;
    }
  return v[4];
}

// A thread takes 4 pixels.
KERNEL median(unsigned char* R dst, const unsigned char* R src, int width, int height) {
  int x = 4 * globalX(), y = globalY();
  if (x >= width || y >= height) return;
  unsigned even[9], odd[9];
#pragma unroll
  for (int r = 0; r < 3; r++) {
    const unsigned char* row = src + clampTo(y + r - 1, height) * width;
    unsigned word = *(const unsigned*)&row[x], left = row[max(x - 1, 0)], right = row[min(x + 4, width - 1)];
    even[3 * r] = __byte_perm(word, left, 0x5154);
    even[3 * r + 1] = odd[3 * r] = word & 0x00ff00ff;
    even[3 * r + 2] = odd[3 * r + 1] = __byte_perm(word, 0, 0x4341);
    odd[3 * r + 2] = __byte_perm(word, right, 0x5452);
  }
  *(unsigned*)&dst[y * width + x] = middle(even) | middle(odd) << 8;
}
