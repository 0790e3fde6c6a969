// Package recon turns a raw scan into a volume. The beam is parallel, or with [Options.SourceDistance] a fan or cone.
//
// Open a [Scan] with [OpenScan], or make one from memory with [NewScan]. [NewPlan] surveys it, finds the rotation
// axis and divides the memory. [Plan.Save] then writes the volume to a file or a folder, [Plan.Stream] hands its
// slices to a function, and [Plan.Sweep] makes one slice for each of several axes.
//
// Each detector row gives one slice. The scan may be larger than memory: it goes through the device a slab of
// rows at a time, and each slab is one submission that runs every stage, from flats and darks to the mask.
// A cone beam's rows are gathered after the filter, since each of its slices sees many.
// What a plan finds or assumes on the way, it tells as an [Event].
package recon
