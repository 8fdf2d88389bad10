KERNEL join(long long* R rows, const longlong2* R table, const long long* R keys, int n, unsigned slots) {
  int i = globalX();
  if (i >= n) return;
  long long key = keys[i];
  unsigned at = unsigned(key * 0x9e3779b97f4a7c15ull >> 33) % slots;
  longlong2 entry = table[at];
  while (entry.x != 0 && entry.x != key) {
    at = at + 1 == slots ? 0 : at + 1;
    entry = table[at];
  }
  rows[i] = entry.x != 0 ? entry.y : -1;
}
