package reference

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Problem is to find the volume whose projections are Data: one slice, or a cone beam's volume.
type Problem struct {
	Projector
	Data        []float64 // NaN for a ray that was not measured
	Radius      float64   // beyond which voxels are zero, unless it is 0
	Nonnegative bool
}

// forward and backward are the matrix without the rays and voxels that take no part.
func (p Problem) forward(x []float64) []float64 {
	rays := p.Project(x)
	for i, b := range p.Data {
		if math.IsNaN(b) {
			rays[i] = 0
		}
	}
	return rays
}

func (p Problem) backward(rays []float64) []float64 {
	volume := p.Adjoint(rays)
	for i := range volume {
		if p.Radius > 0 && math.Hypot(float64(i%p.Width)-p.AxisX, float64(i/p.Width%p.Height)-p.AxisY) > p.Radius {
			volume[i] = 0
		}
	}
	return volume
}

// onMeasured applies f to the data, and gives 0 for the other rays.
func (p Problem) onMeasured(f func(b float64) float64) []float64 {
	rays := make([]float64, len(p.Data))
	for i, b := range p.Data {
		if !math.IsNaN(b) {
			rays[i] = f(b)
		}
	}
	return rays
}

// Misfit returns the data less the projections of x.
func (p Problem) Misfit(x []float64) []float64 {
	misfit := p.onMeasured(func(b float64) float64 { return b })
	floats.Sub(misfit, p.forward(x))
	return misfit
}

// steps returns the inverse sums of the matrix's rows, and of its columns with some more. Sums under 0.001 give 0.
func (p Problem) steps(more float64) (rays, voxels []float64) {
	inverse := func(sums []float64, more float64) []float64 {
		inverses := make([]float64, len(sums))
		for i, sum := range sums {
			if sum > 1e-3 {
				inverses[i] = 1 / (sum + more)
			}
		}
		return inverses
	}
	voxels = inverse(p.backward(p.onMeasured(func(float64) float64 { return 1 })), more)
	seen := make([]float64, len(voxels))
	for i, step := range voxels {
		if step > 0 {
			seen[i] = 1
		}
	}
	return inverse(p.forward(seen), 0), voxels
}

func (p Problem) descend(x, steps, pull []float64) {
	for i := range x {
		x[i] += steps[i] * pull[i]
		if p.Nonnegative {
			x[i] = max(x[i], 0)
		}
	}
}

// Solve returns the volume after some iterations of "sirt", "cgls" or "tv".
func (p Problem) Solve(algorithm string, iterations int, tvWeight float64) []float64 {
	switch algorithm {
	case "cgls":
		return p.CGLS(iterations)
	case "tv":
		return p.tv(iterations, tvWeight, 0.15*float64(len(p.Angles)))
	}
	return p.SIRT(iterations)
}

// SIRT returns the volume after some iterations.
func (p Problem) SIRT(iterations int) []float64 {
	raySteps, voxelSteps := p.steps(0)
	x := make([]float64, len(voxelSteps))
	for range iterations {
		misfit := p.Misfit(x)
		floats.Mul(misfit, raySteps)
		p.descend(x, voxelSteps, p.backward(misfit))
	}
	return x
}

// CGLS returns the volume after some iterations of conjugate gradients on the normal equations.
func (p Problem) CGLS(iterations int) []float64 {
	x := make([]float64, p.Slices*p.Height*p.Width)
	misfit := p.Misfit(x)
	gradient := p.backward(misfit)
	direction := slices.Clone(gradient)
	for range iterations {
		squares, change := floats.Dot(gradient, gradient), p.forward(direction)
		if squares == 0 {
			break
		}
		step := squares / floats.Dot(change, change)
		floats.AddScaled(x, step, direction)
		floats.AddScaled(misfit, -step, change)
		gradient = p.backward(misfit)
		floats.AddScaledTo(direction, gradient, floats.Dot(gradient, gradient)/squares, direction)
	}
	return x
}

// tv returns the volume after some iterations of Chambolle and Pock's method on ½‖Ax − b‖² + weight × Σ|∇x|, with the
// duals extrapolated. The steps are those for the matrix A stacked on scale × ∇.
func (p Problem) tv(iterations int, weight, scale float64) []float64 {
	axes := 2.0
	if p.Cone {
		axes = 3
	}
	raySteps, voxelSteps := p.steps(2 * axes * scale)
	x, pulled := make([]float64, len(voxelSteps)), make([]float64, len(voxelSteps))
	rayDual, edgeDual := make([]float64, len(p.Data)), make([][3]float64, len(x))
	for range iterations {
		for i, misfit := range p.Misfit(x) {
			rayDual[i] = (rayDual[i] + raySteps[i]*misfit) / (1 + raySteps[i])
		}
		pull := p.backward(rayDual)
		for i := range x {
			edge, next := edgeDual[i][:], p.nextVoxels(i)
			for axis := range edge {
				edge[axis] += scale / 2 * (x[next[axis]] - x[i])
			}
			if length := floats.Norm(edge, 2); length > weight {
				floats.Scale(weight/length, edge)
			}
			for axis := range edge {
				pull[i] += edge[axis]
				pull[next[axis]] -= edge[axis]
			}
		}
		for i := range pulled {
			pulled[i] = 2*pull[i] - pulled[i]
		}
		p.descend(x, voxelSteps, pulled)
		pulled = pull
	}
	return x
}

// Variation returns Σ|∇x|.
func (p Problem) Variation(x []float64) (sum float64) {
	for i := range x {
		next := p.nextVoxels(i)
		sum += floats.Norm([]float64{x[next[0]] - x[i], x[next[1]] - x[i], x[next[2]] - x[i]}, 2)
	}
	return sum
}

// nextVoxels returns a voxel's neighbours along x, y and z, or itself where it is the last.
func (p Problem) nextVoxels(i int) (next [3]int) {
	stride := 1
	for axis, size := range [3]int{p.Width, p.Height, p.Slices} {
		next[axis] = i
		if i/stride%size < size-1 {
			next[axis] += stride
		}
		stride *= size
	}
	return next
}
