package tomo

import "math"

// At one horizontal frequency, Paganin's filter down a column is 1 / (base + (blur ω)²), with ω from -π to π.
// If ω went on for ever, its taps would be one exponential. Cutting it off adds taps that alternate in sign and fall
// as the square of the distance. Those are fitted by least squares, with exponentials of these ratios.
var ringingPoles = [...]float64{-0.08, -0.25, -0.45, -0.65, -0.82, -0.93}

// fittedFrequencies crowd towards π, where the response has its kink.
const fittedFrequencies = 32

// phaseTaps returns the table of shaders/tomo/phase_columns.comp. It includes the scale of a DFT of that width.
func phaseTaps(blur float64, width int) (table []float32) {
	blur = max(blur, 1e-6)
	var omegas, cosines []float64
	for i := range fittedFrequencies {
		omega := math.Pi * math.Sin((float64(i)+0.5)/fittedFrequencies*math.Pi/2)
		omegas, cosines = append(omegas, omega), append(cosines, math.Cos(omega))
	}
	// Every response is taken less its value at 0, which the middle tap then makes exact.
	var basis [][]float64
	for _, pole := range ringingPoles {
		response := make([]float64, len(omegas))
		for i, cosine := range cosines {
			response[i] = poleResponse(pole, cosine) - 2
		}
		basis = append(basis, response)
	}
	duals := dualBasis(basis)

	rest := make([]float64, len(omegas))
	for k := range width/2 + 1 {
		across := blur * 2 * math.Pi * float64(k) / float64(width)
		base := 1 + across*across
		pole := math.Exp(-math.Sqrt(base) / blur)
		gains := []float64{pole / (1 - pole) / (2 * blur * math.Sqrt(base))}
		for i, omega := range omegas {
			rest[i] = 1/(base+blur*blur*omega*omega) - 1/base - gains[0]*(poleResponse(pole, cosines[i])-2)
		}
		for _, dual := range duals {
			gains = append(gains, dot(dual, rest))
		}
		middle := 1 / base
		for _, gain := range gains {
			middle -= 2 * gain
		}
		table = append(table, float32(middle/float64(width)), float32(1-pole))
		for _, gain := range gains {
			table = append(table, float32(gain/float64(width)))
		}
	}
	return table
}

// poleResponse is that of taps which fall by a ratio and add up to 1 on each side, with none in the middle.
func poleResponse(pole, cosine float64) float64 {
	return 2 * (1 - pole) * (cosine - pole) / (1 - 2*pole*cosine + pole*pole)
}

// dualBasis returns the vectors whose dot products with any other are its least-squares coefficients in a basis.
// Each is the part of one basis vector that the others cannot make, over its squared length.
func dualBasis(basis [][]float64) (duals [][]float64) {
	for last := range basis {
		var done [][]float64
		for i := range basis {
			v := append([]float64(nil), basis[(last+1+i)%len(basis)]...)
			for _, u := range done {
				share := dot(u, v) / dot(u, u)
				for k := range v {
					v[k] -= share * u[k]
				}
			}
			done = append(done, v)
		}
		dual := done[len(done)-1]
		square := dot(dual, dual)
		for k := range dual {
			dual[k] /= square
		}
		duals = append(duals, dual)
	}
	return duals
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
