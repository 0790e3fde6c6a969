package scansim

// Flawed returns a small scan of grains with the flaws of an ordinary day at a beamline.
func Flawed() *Scan {
	const angles, rows, bins = 360, 48, 256
	setup := Plain(8, angles, rows, bins)
	setup.Object = Grains(8, 0.42*bins, rows, 24)
	setup.Axis = 131.5
	s := setup.Scan()
	s.Expose(s.Dark(0), 0.5) // the shutter closed late
	s.Retake(100, 0)         // the beam was lost
	s.AddZingers(2e-4, 0.3, 1)
	s.Stick(70, 71, 0.6)
	s.Flicker(165, 166, 0.3)
	return s
}
