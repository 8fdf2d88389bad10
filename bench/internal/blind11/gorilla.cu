// Two words of the stream stay in registers, so that a whole header is read at once.
KERNEL gorilla(uint64_t* R values, const uint64_t* R words, const unsigned* R starts, int samples, int chunks) {
  int chunk = globalX();
  if (chunk >= chunks) return;
  unsigned at = starts[chunk], used = 0, width = 64, trailing = 0, to = chunk;
  uint64_t value = words[at], current = words[at + 1], next = words[at + 2];
  at += 2;
  auto peek = [&] { return current << used | next >> 1 >> (63 - used); };
  auto skip = [&](unsigned n) {
    if ((used += n) >= 64) used -= 64, current = next, next = words[++at];
  };
  values[to] = value;
  for (int sample = 1; sample < samples; sample++) {
    unsigned header = peek() >> 51;
    bool changes = header >> 12, resizes = header >> 11 == 3;
    if (resizes) width = ((header - 1) & 63) + 1, trailing = 64 - (header >> 6 & 31) - width;
    skip(resizes ? 13 : 1 + changes);
    if (changes) {
      value ^= peek() >> (64 - width) << trailing;
      skip(width);
    }
    values[to += chunks] = value;
  }
}
