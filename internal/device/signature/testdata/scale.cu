// Each fatbin here is from nvcc 13.0 -arch=compute_90 -fatbin --compress-mode=MODE.
struct pair { float a; int b; };
extern "C" __global__ void scale(double *x, double a, float b, pair p, bool c) { x[0] = x[0]*a + b + p.a + c; }
