package scansim

// The lengths of the laboratory scans, in metres.
const (
	LabSourceDistance   = 20e-3
	LabDetectorDistance = 60e-3
	LabPixelSize        = 0.2e-3
)

const labBins = 192

func laboratory(rows, grains int, degrees float64) Setup {
	const step = 1.25
	s := Plain(5, 1, rows, labBins)
	s.Object, s.Angles = Grains(5, 0.42*labBins, rows, grains), Degrees(0, step, int(degrees/step))
	s.Axis, s.Photons = 93.5, 45000
	s.SourceDistance = (LabSourceDistance + LabDetectorDistance) / LabPixelSize
	return s
}

// Fan returns a short scan of grains with a detector of one row.
func Fan() *Scan { return laboratory(1, 14, 210).Scan() }

// Cone returns a full turn of grains.
func Cone() *Scan { return laboratory(96, 36, 360).Scan() }
