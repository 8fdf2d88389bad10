// Go's runtime needs ProcessPrng, which Wine 8 lacks. The platforms script builds this in its place.
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, (ULONG)size); }
