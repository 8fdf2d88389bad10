/* A stand-in for NVIDIA's libraries, with a function for each way of passing arguments.
   VERSION and STATUS are what it answers as a driver; ABI picks a calling convention. */
#include <stdint.h>

#ifndef VERSION
#define VERSION 13000
#endif
#ifndef STATUS
#define STATUS 0
#endif
#ifndef ABI
#define ABI
#endif

#ifdef NEEDS
int companion(void);
int use_companion(void) { return companion(); }
#endif

int cuDriverGetVersion(int *version) {
	*version = VERSION;
	return STATUS;
}

const char *greeting(void) { return "hello"; }

int call_back(void (*f)(void *), void *data) {
	f(data);
	return 7;
}

typedef struct { int32_t kind, id; } pair;
typedef struct { uint8_t bytes[64]; } handle;
typedef struct { uint64_t words[3]; } triple;

ABI int integers(int64_t *out, int8_t a, uint16_t b, int32_t c, int64_t d, int e, int f, int g, int h, int i, int j, int k) {
	int64_t all[] = {a, b, c, d, e, f, g, h, i, j, k};
	for (int n = 0; n < 11; n++) out[n] = all[n];
	return -5;
}

ABI int floats(double *out, float a, int b, double c, float d, double e, double f, double g, double h, double i, float j, int k, double l) {
	double all[] = {a, b, c, d, e, f, g, h, i, j, k, l};
	for (int n = 0; n < 12; n++) out[n] = all[n];
	return 0;
}

ABI int structs(int64_t *out, triple a, pair b, handle c, int d, triple e) {
	int64_t all[] = {a.words[0], a.words[2], b.kind, b.id, c.bytes[0], c.bytes[63], d, e.words[0], e.words[2]};
	for (int n = 0; n < 9; n++) out[n] = all[n];
	*(volatile uint8_t *)c.bytes = 0; /* the caller's must not change */
	return 0;
}

/* With no optimisation the frame's address shows how the caller aligned the stack. */
ABI int misalignment(void) { return (uintptr_t)__builtin_frame_address(0) % 16; }
