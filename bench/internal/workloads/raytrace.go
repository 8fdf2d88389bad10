package workloads

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

type vec3 struct{ x, y, z float32 }

func (a vec3) sub(b vec3) vec3      { return vec3{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec3) mul(b vec3) vec3      { return vec3{a.x * b.x, a.y * b.y, a.z * b.z} }
func (a vec3) scale(k float32) vec3 { return vec3{k * a.x, k * a.y, k * a.z} }
func (a vec3) dot(b vec3) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }

type sphere struct {
	centre vec3
	radius float32
}

func (s sphere) hit(from, dir vec3) (dist float32, ok bool) {
	o := from.sub(s.centre)
	b := o.dot(dir)
	miss := o.sub(dir.scale(b))
	disc := s.radius*s.radius - miss.dot(miss)
	if disc < 0 {
		return 0, false
	}
	dist = -b - math32.Sqrt(disc)
	return dist, dist > 0
}

// A node holds count spheres from first, or with a count of 0 the nodes first and first+1.
type node struct {
	lo    vec3
	first int32
	hi    vec3
	count int32
}

func (n node) hit(from, inverse vec3, limit float32) bool {
	a, b := n.lo.sub(from).mul(inverse), n.hi.sub(from).mul(inverse)
	near := max(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z), 0)
	far := min(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z), limit)
	return near <= far
}

func ray(x, y, w, h int) vec3 {
	dir := vec3{float32(2*x + 1 - w), float32(2*y + 1 - h), float32(2 * h)}
	return dir.scale(1 / math32.Sqrt(dir.dot(dir)))
}

// raytrace finds the sphere that each pixel sees, through a bounding volume hierarchy.
//
//gouda:kernel
func raytrace(t kernel.Thread, seen []int32, nodes []node, spheres []sphere, eye vec3, w, h int) {
	for x, y := range t.Range2D(w, h) {
		dir := ray(x, y, w, h)
		inverse := vec3{1 / dir.x, 1 / dir.y, 1 / dir.z}
		best, nearest := -1, float32(math.MaxFloat32)
		var stack [32]int32
		for top := 1; top > 0; {
			top--
			n := nodes[stack[top]]
			if !n.hit(eye, inverse, nearest) {
				continue
			}
			if n.count == 0 {
				stack[top], stack[top+1] = n.first+1, n.first
				top += 2
				continue
			}
			for i := int(n.first); i < int(n.first+n.count); i++ {
				if dist, ok := spheres[i].hit(eye, dir); ok && dist < nearest {
					best, nearest = i, dist
				}
			}
		}
		seen[y*w+x] = int32(best)
	}
}

// hierarchy reorders balls, by halves along each axis in turn, and returns their tree.
func hierarchy(balls []sphere) []node {
	tree := make([]node, 1)
	var build func(at, first, count, depth int)
	build = func(at, first, count, depth int) {
		part := balls[first : first+count]
		n := node{part[0].centre, int32(first), part[0].centre, int32(count)}
		for _, b := range part {
			c, r := b.centre, b.radius
			n.lo = vec3{min(n.lo.x, c.x-r), min(n.lo.y, c.y-r), min(n.lo.z, c.z-r)}
			n.hi = vec3{max(n.hi.x, c.x+r), max(n.hi.y, c.y+r), max(n.hi.z, c.z+r)}
		}
		if count > 4 {
			axis := [3]vec3{{z: 1}, {x: 1}, {y: 1}}[depth%3]
			slices.SortFunc(part, func(a, b sphere) int { return cmp.Compare(a.centre.dot(axis), b.centre.dot(axis)) })
			n.first, n.count = int32(len(tree)), 0
			tree = append(tree, node{}, node{})
			build(int(n.first), first, count/2, depth+1)
			build(int(n.first)+1, first+count/2, count-count/2, depth+1)
		}
		tree[at] = n
	}
	build(0, 0, len(balls), 0)
	return tree
}

func setupRaytrace(e *h.Env) h.Pair {
	width, height, n, eye := e.Size(2048, 24), e.Size(2048, 16), e.Size(1<<15, 50), vec3{0, 0, -2.5}
	radius := 0.7 / float32(math.Cbrt(float64(n)))
	balls := h.Draw(e, n, func(_ int, r *rand.Rand) sphere {
		return sphere{vec3{h.Uniform(r, -1, 1), h.Uniform(r, -1, 1), h.Uniform(r, -1, 1)}, h.Uniform(r, radius/2, radius)}
	})
	nodes := h.Upload(e, hierarchy(balls))
	seen, spheres, grid := h.Make[int32](e, width*height), h.Upload(e, balls), cuda.Over2D(width, height)
	return h.Pair{
		Go:   func() error { return launchRaytrace(e.Stream, grid, seen, nodes, spheres, eye, width, height) },
		Peer: e.Twin("raytrace", grid, seen, nodes, spheres, eye, width, height),
		Check: h.Answer[int32]{Out: seen, Stray: 1e-3, Plain: func() []int32 {
			return h.Tabulate(width*height, func(i int) int32 {
				best, nearest := -1, float32(math.MaxFloat32)
				for j, b := range balls {
					if dist, ok := b.hit(eye, ray(i%width, i/width, width, height)); ok && dist < nearest {
						best, nearest = j, dist
					}
				}
				return int32(best)
			})
		}}.Check(e),
	}
}
