package main

import (
	"fmt"
	"maps"
	"time"

	"github.com/scoria/scoria/internal/catalog"
	"github.com/scoria/scoria/internal/files/arrayfile"
	"github.com/scoria/scoria/internal/version"
)

// opFiles runs calls of the catalog's ops from array files to a folder of NPY files. It keeps the first error in
// opening its inputs. Close can be deferred.
type opFiles struct {
	app     *app
	start   time.Time
	err     error
	paths   []string // of all inputs, which no output may replace
	inputs  []opInput
	outputs []opOutput
}

type opInput struct {
	*catalog.Array
	file *arrayfile.Array
}

type opOutput struct {
	*catalog.Array
	name string
}

// newOpFiles takes the paths of any inputs that the command reads by itself.
func newOpFiles(a *app, paths ...string) *opFiles {
	return &opFiles{app: a, start: time.Now(), paths: paths}
}

func (f *opFiles) Close() {
	for _, in := range f.inputs {
		in.file.Close()
	}
}

// input opens a file of some dimensions, such as "B, C, N". It will be converted to float32, or if the array is given
// another type, read as that type's bits.
func (f *opFiles) input(path, dimensions string) (in opInput) {
	if f.err != nil {
		return in
	}
	f.paths = append(f.paths, path)
	in.file, f.err = f.app.openArray(path)
	if f.err != nil {
		return in
	}
	in.Array = &catalog.Array{Type: catalog.Float32, Shape: in.file.Shape()}
	f.inputs = append(f.inputs, in)
	if !(catalog.Argument{Dimensions: dimensions}).AllowsRank(len(in.Shape)) {
		f.err = fmt.Errorf("%s has shape %s, want (%s)", path, arrayfile.FormatShape(in.Shape), dimensions)
	}
	return in
}

// output adds NAME.npy, of float32 or int32. The first one is the main result.
func (f *opFiles) output(name string, element catalog.Type, shape ...int) *catalog.Array {
	array := &catalog.Array{Type: element, Shape: shape}
	f.outputs = append(f.outputs, opOutput{array, name})
	return array
}

// run makes the folder, and prints the summary with some more entries.
func (f *opFiles) run(dir string, force bool, calls []catalog.Call, summary map[string]any) error {
	var names, files []string
	for _, out := range f.outputs {
		names = append(names, out.name)
	}
	folder, err := newOutputFolder(dir, force, f.paths, names...)
	if err != nil {
		return err
	}
	defer folder.Abort()
	device, err := f.compute(calls)
	if err != nil {
		return err
	}
	for _, out := range f.outputs {
		stored := map[catalog.Type]arrayfile.Type{catalog.Float32: arrayfile.Float32, catalog.Int32: arrayfile.Int32}[out.Type]
		opts := arrayfile.CreateOptions{Force: force, Batch: &folder.Batch}
		if err := arrayfile.WriteRaw(folder.path(out.name), out.Data, stored, out.Shape, opts); err != nil {
			return err
		}
		files = append(files, folder.path(out.name))
	}
	if err := folder.Commit(); err != nil {
		return err
	}

	elapsed, shape := time.Since(f.start).Seconds(), f.outputs[0].Shape
	f.app.notef("Wrote %s, with an output of shape %s, in %.2f s on %s.", dir, arrayfile.FormatShape(shape), elapsed, device)
	maps.Copy(summary, map[string]any{
		"output": dir, "files": files, "shape": shape, "seconds": elapsed, "device": device, "version": version.Module(),
	})
	return f.app.summarize(summary)
}

// compute fills the outputs, and returns the device's name. It records first, so that arrays that do not fit each
// other or the device are refused unread.
func (f *opFiles) compute(calls []catalog.Call) (string, error) {
	dev, err := f.app.openDevice()
	if err != nil {
		return "", err
	}
	defer dev.Close()
	program, err := catalog.Record(f.app.ctx, dev, calls...)
	if err != nil {
		return "", err
	}
	for _, in := range f.inputs {
		if err := in.read(); err != nil {
			return "", err
		}
	}
	for _, out := range f.outputs {
		size, err := out.Size()
		if err != nil {
			return "", err
		}
		out.Data = make([]byte, size)
	}
	return dev.Info().Name, program.Run(f.app.ctx, calls...)
}

func (in opInput) read() (err error) {
	if in.Type != catalog.Float32 {
		in.Data, err = arrayfile.ReadRaw(in.file)
		return err
	}
	values, err := arrayfile.Read[float32](in.file)
	in.Data = catalog.ArrayOf(values).Data
	return err
}
