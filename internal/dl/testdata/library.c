/* A stand-in for NVIDIA's libraries, with a function for each way of passing arguments.
   VERSION and STATUS are what it answers as a driver; ABI picks a calling convention. */
#include <stdint.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <errno.h>
#include <pthread.h>
#endif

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

/* The rest is for the tests of what the package assumes of the Go runtime. */

int echo(int x) { return x; }

/* Drivers' compilers use far more stack than a goroutine starts with. */
int use_stack(void) {
	volatile char room[256 << 10];
	for (int n = sizeof room - 1; n >= 0; n -= 1024) room[n] = 1;
	return room[1023];
}

/* It sets *state to 1, waits until that is 2, and then counts *cell up. */
int wait_and_increment(int *state, int *cell) {
	__atomic_store_n(state, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(state, __ATOMIC_SEQ_CST) != 2) {}
	return ++*cell;
}

int64_t call_back_wide(void (*f)(void *), void *data) {
	f(data);
	return (int64_t)7 << 32;
}

typedef struct { void (*f)(void *); void *data; } callback;

#ifdef _WIN32
uintptr_t thread_identity(void) { return GetCurrentThreadId(); }

static DWORD WINAPI run_callback(void *c) {
	((callback *)c)->f(((callback *)c)->data);
	return 0;
}

int call_back_on_new_thread(void (*f)(void *), void *data) {
	callback c = {f, data};
	HANDLE thread = CreateThread(0, 0, run_callback, &c, 0, 0);
	return !thread || WaitForSingleObject(thread, INFINITE) || !CloseHandle(thread);
}
#else
uintptr_t thread_identity(void) { return (uintptr_t)&errno; }

static void *run_callback(void *c) {
	((callback *)c)->f(((callback *)c)->data);
	return 0;
}

int call_back_on_new_thread(void (*f)(void *), void *data) {
	callback c = {f, data};
	pthread_t thread;
	return pthread_create(&thread, 0, run_callback, &c) || pthread_join(thread, 0);
}
#endif
