__device__ inline float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ inline float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ inline float3 operator*(float3 a, float s) { return {s * a.x, s * a.y, s * a.z}; }
__device__ inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ inline float3 cross(float3 a, float3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
__device__ inline void push(float3* to, float3 f) { atomicAdd(&to->x, f.x), atomicAdd(&to->y, f.y), atomicAdd(&to->z, f.z); }

struct Dihedral { int kind, i, j, k, l; };
struct Torsion { float stiffness, multiplicity, phase; };

KERNEL dihedrals(float3* R forces, const float3* R positions, const Dihedral* R list, const Torsion* R torsions, int count) {
  int index = globalX();
  if (index >= count) return;
  Dihedral d = list[index];
  Torsion p = torsions[d.kind];
  float3 j = positions[d.j], k = positions[d.k], ij = positions[d.i] - j, kj = k - j, kl = k - positions[d.l];
  float3 m = cross(ij, kj), n = cross(kj, kl);
  float square = dot(kj, kj), length = sqrtf(square), angle = atan2f(length * dot(ij, n), dot(m, n));
  float slope = -p.stiffness * p.multiplicity * sinf(p.multiplicity * angle - p.phase);
  float3 first = m * (-slope * length / dot(m, m)), last = n * (slope * length / dot(n, n));
  float3 shared = first * (dot(ij, kj) / square) - last * (dot(kl, kj) / square);
  push(forces + d.i, first);
  push(forces + d.j, shared - first);
  push(forces + d.k, (shared + last) * -1);
  push(forces + d.l, last);
}
