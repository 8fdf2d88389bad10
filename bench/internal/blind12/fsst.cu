__device__ inline void storeBytes(uint8_t* to, uint64_t word, unsigned from, unsigned end) {
#pragma unroll
  for (unsigned k = 0; k < 8; k++)
    if (k >= from && k < end) to[k] = word >> 8 * k;
}

// Symbols are gathered into aligned words. A string shares its first and last words with others, so those go out by bytes, at the end.
KERNEL fsst(uint8_t* R text, const unsigned* R textStarts, const uint8_t* R codes, const int* R codeStarts, const uint64_t* R symbols,
            const uint8_t* R lengths, int n) {
  int row = globalX();
  if (row >= n) return;
  unsigned skip = textStarts[row] % 8, first = textStarts[row] - skip, at = first, filled = skip;
  uint64_t word = 0, head = 0;
  for (int i = codeStarts[row], end = codeStarts[row + 1]; i < end; i++) {
    unsigned code = codes[i], length = 1;
    uint64_t symbol;
    if (code == 255) {
      symbol = codes[++i];
    } else {
      symbol = symbols[code], length = lengths[code];
    }
    word |= symbol << 8 * filled;
    if (filled + length >= 8) {
      if (at == first) {
        head = word;
      } else {
        *reinterpret_cast<uint64_t*>(text + at) = word;
      }
      word = symbol >> 8 >> (56 - 8 * filled), at += 8;
    }
    filled = (filled + length) % 8;
  }
  if (at != first) storeBytes(text + first, head, skip, 8);
  storeBytes(text + at, word, at == first ? skip : 0, filled);
}
