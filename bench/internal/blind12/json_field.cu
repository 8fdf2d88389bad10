// A Reader of words keeps the last eight bytes that it loaded.
template <bool Words>
struct Reader {
  const uint8_t* text;
  int held = -1;
  uint2 word = {};

  __device__ unsigned operator()(int i) {
    if (!Words) return __ldg(text + i);
    if (i >> 3 != held) held = i >> 3, word = __ldg(reinterpret_cast<const uint2*>(text) + held);
    return __byte_perm(word.x, word.y, i & 7) & 255;
  }
};

template <bool Words>
__device__ void jsonField(int2* R found, const uint8_t* R text, const int* R starts, const uint8_t* R key, int keySize, int n) {
  int row = globalX();
  if (row >= n) return;
  Reader<Words> read{text};
  int first = starts[row], end = starts[row + 1], depth = 0, start = 0;
  int2 value = {0, 0};
  for (int i = first; i < end; i++) {
    unsigned c = read(i);
    if (c == '"') {
      int from = ++i;
      while (i < end && (c = read(i)) != '"') i += c == '\\' ? 2 : 1;
      if (depth == 1 && i - from == keySize && read(i + 1) == ':') {
        int k = 0;
        while (k < keySize && text[from + k] == key[k]) k++;
        if (k == keySize) start = i + 2;
      }
      continue;
    }
    bool closes = (c | 32) == '}';  // a bracket differs from its brace in one bit
    if ((closes || c == ',') && depth == 1 && start > 0) {
      value = {start - first, i - first};
      break;
    }
    depth += ((c | 32) == '{') - closes;
  }
  found[row] = value;
}

KERNEL jsonFieldBytes(int2* R found, const uint8_t* R text, const int* R starts, const uint8_t* R key, int keySize, int n) {
  jsonField<false>(found, text, starts, key, keySize, n);
}

KERNEL jsonFieldWords(int2* R found, const uint8_t* R text, const int* R starts, const uint8_t* R key, int keySize, int n) {
  jsonField<true>(found, text, starts, key, keySize, n);
}
