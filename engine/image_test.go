package engine_test

import (
	"context"
	"encoding/xml"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/scoria/scoria/engine"
	"github.com/scoria/scoria/internal/testkit/gputest"
)

var paintKernel = kernel("paint")

type paintParams struct{ Shift, Scale float32 }

func allocImage(t *testing.T, dev *engine.Device, format engine.Format, shape ...int) engine.Image {
	t.Helper()
	image, err := engine.AllocImage(dev, format, shape...)
	gputest.Check(t, err)
	t.Cleanup(image.Close)
	return image
}

func TestSamplersFilterAndTreatEdgesAsAsked(t *testing.T) {
	const height, width, shift = 23, 16, -2.25
	texel := func(edge engine.Edge, y, x int) float64 {
		if x < 0 {
			x = map[engine.Edge]int{engine.ZeroEdge: -1, engine.RepeatEdge: x + width, engine.MirrorEdge: -1 - x}[edge]
		}
		if x < 0 {
			return 0
		}
		return float64(uint8(7 * (y*width + x + 1)))
	}
	levels := make([]uint8, height*width)
	for i := range levels {
		levels[i] = uint8(7 * (i + 1))
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		src, dst := allocImage(t, dev, engine.R8Unorm, height, width), allocImage(t, dev, engine.R32Float, height, width)
		for _, filter := range []engine.Filter{engine.Nearest, engine.Linear} {
			for _, edge := range []engine.Edge{engine.ClampEdge, engine.ZeroEdge, engine.RepeatEdge, engine.MirrorEdge} {
				got := gputest.Output[float32](t, dev, height, width)
				gputest.Run(t, dev, func(r *engine.Recorder) {
					r.CopyToImage(src, engine.Constant(r, levels, height, width))
					r.Dispatch(paintKernel, dst.Grid(), paintParams{shift, 255}, dst, src.Sampled(filter, edge))
					r.CopyFromImage(got, dst)
				})
				for i, value := range gputest.Read(t, got) {
					want := texel(edge, i/width, i%width-2)
					if filter == engine.Linear {
						want = 0.75*want + 0.25*texel(edge, i/width, i%width-3)
					}
					if !(math.Abs(float64(value)-want) <= 1) { // a filter may work in the format's own 8 bits
						t.Fatalf("filter %d, edge %d: texel %d is %v, want %v", filter, edge, i, value, want)
					}
				}
			}
		}
	})
}

func TestImagesKeepTheirContentsAcrossStepsSubmissionsAndRuns(t *testing.T) {
	const height, width = 21, 13
	for _, work := range []int{0, 5000} {
		gputest.EachDriver(t, engine.Options{Limits: engine.Limits{SubmissionWork: work}}, func(t *testing.T, dev *engine.Device) {
			a, b := allocImage(t, dev, engine.R32Float, height, width), allocImage(t, dev, engine.R32Float, height, width)
			got := gputest.Output[float32](t, dev, height, width)
			gputest.Run(t, dev, func(r *engine.Recorder) { r.CopyFromImage(got, b) })
			wantContents(t, got, make([]float32, height*width))

			gputest.Run(t, dev, func(r *engine.Recorder) {
				r.CopyToImage(a, engine.Constant(r, ramp(height*width, 1), height, width))
			})
			program := gputest.Run(t, dev, func(r *engine.Recorder) {
				r.Dispatch(paintKernel, b.Grid(), paintParams{0, 2}, b, a)
				r.Dispatch(paintKernel, a.Grid(), paintParams{0, 3}, &a, struct{ engine.Image }{b})
				r.CopyFromImage(got, a)
			})
			gputest.Check(t, program.Run(engine.WithProfile(t.Context(), new(engine.Profile))))
			wantContents(t, got, ramp(height*width, 36))
			if cut := program.Submissions() > 1; cut != (work > 0) {
				t.Errorf("%d submissions", program.Submissions())
			}
		})
	}
}

func TestVolumesBesideBuffersAndUnalignedCopies(t *testing.T) {
	const depth, height, width, n = 7, 5, 9, 7 * 5 * 9
	terms, want := make([]uint8, n), make([]uint32, n)
	for i := range terms {
		terms[i], want[i] = uint8(i), 2*(uint32(uint8(i))+1000)
	}
	gputest.Each(t, func(t *testing.T, dev *engine.Device) {
		const r8Uint = engine.Format(13)
		total, term := allocImage(t, dev, engine.R32Uint, depth, height, width), allocImage(t, dev, r8Uint, depth, height, width)
		got, bytes := gputest.Output[uint32](t, dev, n+1), gputest.Output[uint8](t, dev, n+1)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			r.CopyToImage(term, engine.Constant(r, terms, depth, height, width, 1))
			for range 2 { // no change of layout stands between these
				r.Dispatch(kernel("volume"), total.Grid(), nil, total, engine.Constant(r, []uint32{1000}), term)
			}
			r.CopyFromImage(got.Slice(1, n+1).Reshape(depth, height, width), total)
			r.CopyFromImage(bytes.Slice(0, n).Reshape(depth, height, width), term)
		})
		wantContents(t, got, append([]uint32{math.MaxUint32}, want...))
		wantContents(t, bytes, append(terms[:n:n], math.MaxUint8))
	})
}

func TestBarriersFollowTheUsesOfImages(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	calls := countCalls(dev)
	a, b, c := allocImage(t, dev, engine.R32Float, 1, 1), allocImage(t, dev, engine.R32Float, 1, 1), allocImage(t, dev, engine.R32Float, 1, 1)
	for name, test := range map[string]struct {
		second  [2]engine.Image // after a step from a to b
		between int
	}{
		"two reads":            {[2]engine.Image{c, a}, 0},
		"two writes":           {[2]engine.Image{b, c}, 1},
		"a read after a write": {[2]engine.Image{c, b}, 1},
		"a write after a read": {[2]engine.Image{a, c}, 1},
	} {
		before := calls.of("CmdPipelineBarrier")
		record(t, dev, func(r *engine.Recorder) {
			r.Dispatch(paintKernel, engine.Grid{1}, paintParams{}, b, a)
			r.Dispatch(paintKernel, engine.Grid{1}, paintParams{}, test.second[0], test.second[1])
		})
		const atTheEnds = 2
		if got := calls.of("CmdPipelineBarrier") - before - atTheEnds; got != test.between {
			t.Errorf("%s: %d barriers between the steps, want %d", name, got, test.between)
		}
	}
}

// The validation layer knows each image's layout, and would report the later program's mistake about it.
func TestACancelledRunLeavesImagesUsable(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{SubmissionWork: 1}})
	image, got := allocImage(t, dev, engine.R32Float, 1, 1), alloc[float32](t, dev, 1, 1)
	program := record(t, dev, func(r *engine.Recorder) {
		for _, value := range ramp(5, 1) {
			r.CopyToImage(image, engine.Constant(r, []float32{value}, 1, 1))
		}
	})
	read := gputest.Run(t, dev, func(r *engine.Recorder) { r.CopyFromImage(got, image) })
	waiting, proceed := holdWaits(dev)
	defer proceed()
	ctx, cancel := context.WithCancel(t.Context())
	job, err := program.Start(ctx)
	<-waiting
	cancel()
	proceed()
	gputest.Check(t, err)
	wantIs(t, job.Wait(t.Context()), context.Canceled)
	gputest.Check(t, read.Run(t.Context()))
	wantContents(t, got, []float32{2})
}

func TestOneImageSampledAndLoadedIntoOneWithNoQualifier(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		src, dst := allocImage(t, dev, engine.RGBA8Unorm, 1, 2), allocImage(t, dev, engine.BGRA8Unorm, 1, 2)
		got := gputest.Output[uint8](t, dev, 1, 2, 4)
		gputest.Run(t, dev, func(r *engine.Recorder) {
			r.CopyToImage(src, engine.Constant(r, []uint8{1, 2, 3, 4, 5, 6, 7, 8}, 1, 2, 4))
			r.Dispatch(kernel("blend"), dst.Grid(), nil, dst, src, src)
			r.CopyFromImage(got, dst)
		})
		wantContents(t, got, []uint8{3, 2, 1, 4, 7, 6, 5, 8})
	})
	_, err := gputest.Open(t, engine.Options{Hide: engine.StoreWithoutFormat}).Record(func(r *engine.Recorder) {
		r.Dispatch(kernel("blend"), engine.Grid{1}, nil)
	})
	wantIs(t, err, engine.ErrUnsupported, "store-without-format")
}

func TestAFormatWithNoQualifierNeedsTheDriversOwnWord(t *testing.T) {
	dev := gputest.Open(t, engine.Options{})
	src, dst := allocImage(t, dev, engine.RGBA8Unorm, 1, 1), allocImage(t, dev, engine.BGRA8Unorm, 1, 1)
	dev.SeemToNeedQualifiers()
	_, err := dev.Record(func(r *engine.Recorder) { r.Dispatch(kernel("blend"), dst.Grid(), nil, dst, src, src) })
	wantIs(t, err, engine.ErrUnsupported, "storing to B8G8R8A8_UNORM")
}

func TestMisuseOfImagesIsAnError(t *testing.T) {
	gputest.EachDriver(t, engine.Options{}, func(t *testing.T, dev *engine.Device) {
		floats, colours := allocImage(t, dev, engine.R32Float, 4, 6), allocImage(t, dev, engine.RGBA8Unorm, 4, 6)
		words, volume := allocImage(t, dev, engine.R32Uint, 4, 6), allocImage(t, dev, engine.R32Uint, 2, 4, 6)
		closed, stranger := allocImage(t, dev, engine.R32Float, 4, 6), allocImage(t, gputest.Open(t, engine.Options{}), engine.R32Float, 4, 6)
		closed.Close()
		changed := floats
		changed.Width++
		tensor := alloc[float32](t, dev, 4, 6)
		for want, arguments := range map[string][]engine.AnyTensor{
			"(dst): the image is R8G8B8A8_UNORM, or rgba8, but the shader declares r32f": {colours, floats},
			"whose channels are uint, but the shader takes them as float":                {floats, words},
			"the image is 3-D, but the shader's is 2-D":                                  {floats, volume},
			"STORAGE usage of R8G8B8A8_SRGB is not supported":                            {allocImage(t, dev, engine.RGBA8SRGB, 4, 6), floats},
			"bound twice and written":                                                    {floats, floats},
			"the shader takes none":                                                      {floats.Sampled(engine.Linear, engine.ClampEdge), colours},
			"edge 9":                                                                     {floats, colours.Sampled(engine.Linear, 9)},
			"give an Image":                                                              {floats, tensor},
			"image: use after close":                                                     {floats, closed},
			"another device":                                                             {floats, stranger},
			"fields have been changed":                                                   {changed, colours},
			"needs a device from Adopt":                                                  {floats, (*engine.Image)(nil)},
		} {
			gputest.WantRecordError(t, dev, func(r *engine.Recorder) {
				r.Dispatch(paintKernel, engine.Grid{1}, paintParams{}, arguments...)
			}, want)
		}
		for want, build := range map[string]func(*engine.Recorder){
			"got an image, want a tensor":            func(r *engine.Recorder) { r.Copy(tensor, struct{ engine.Image }{floats}) },
			"float32 for an image of R8G8B8A8_UNORM": func(r *engine.Recorder) { r.CopyToImage(colours, tensor) },
			"shape [6 4], want the image's [4 6]":    func(r *engine.Recorder) { r.CopyFromImage(tensor.Reshape(6, 4), floats) },
			"[3]uint8 takes 3 bytes, but a texel 4":  func(r *engine.Recorder) { r.CopyToImage(colours, engine.Scratch[uint8](r, 4, 6, 3)) },
			"linear filtering of R32_UINT": func(r *engine.Recorder) {
				term := allocImage(t, dev, engine.R32Uint, 2, 4, 6).Sampled(engine.Linear, engine.ClampEdge)
				r.Dispatch(kernel("volume"), volume.Grid(), nil, volume, tensor, term)
			},
		} {
			gputest.WantRecordError(t, dev, build, want)
		}
		for want, shape := range map[string][]int{
			"want (height, width)": {4}, "each at least 1": {0, 4, 4}, "texels on each axis": {1, 1 << 40}, "[4 -1]": {4, -1},
		} {
			_, err := engine.AllocImage(dev, engine.R32Float, shape...)
			gputest.WantError(t, err, want)
		}
		_, err := engine.AllocImage(dev, 23, 4, 4)
		gputest.WantError(t, err, "VkFormat 23")
	})
	gputest.WantRecordError(t, gputest.Open(t, engine.Options{Limits: engine.Limits{StorageImages: 1}}),
		func(r *engine.Recorder) { r.Dispatch(kernel("blend"), engine.Grid{1}, nil) }, "2 storage images, at most 1")
}

func TestImagesCountAsMemoryUntilTheyAreFreed(t *testing.T) {
	dev := gputest.Open(t, engine.Options{Limits: engine.Limits{MemoryBytes: 3 << 19}})
	first, second := allocImage(t, dev, engine.R32Float, 512, 512), allocImage(t, dev, engine.R8Unorm, 2, 2)
	if used := dev.Usage().UsedBytes; used < 1<<20 {
		t.Errorf("%d bytes in use", used)
	}
	_, err := engine.AllocImage(dev, engine.R32Float, 512, 512)
	wantIs(t, err, engine.ErrOutOfMemory)

	program := gputest.Run(t, dev, func(r *engine.Recorder) {
		r.Dispatch(paintKernel, engine.Grid{1}, paintParams{}, first, second)
	})
	release := program.EncodeUnsubmitted(t)
	first.Close()
	wantIs(t, program.Run(t.Context()), engine.ErrClosed)
	if used := dev.Usage().UsedBytes; used < 1<<20 {
		t.Errorf("%d bytes in use before the release", used)
	}
	gputest.Check(t, release())
	if reserved := dev.Usage().ReservedBytes; reserved >= 1<<20 {
		t.Errorf("%d bytes reserved after it", reserved)
	}
}

func TestTheTableOfFormatsAgreesWithTheRegistry(t *testing.T) {
	var registry struct {
		Values []struct {
			Name  string `xml:"name,attr"`
			Value string `xml:"value,attr"`
		} `xml:"enums>enum"`
		Formats []struct {
			Name      string `xml:"name,attr"`
			BlockSize int    `xml:"blockSize,attr"`
			SPIRV     struct {
				Name string `xml:"name,attr"`
			} `xml:"spirvimageformat"`
		} `xml:"formats>format"`
	}
	text, err := os.ReadFile("/usr/share/vulkan/registry/vk.xml")
	gputest.Check(t, err)
	gputest.Check(t, xml.Unmarshal(text, &registry))
	numbers := map[string]int{}
	for _, v := range registry.Values {
		numbers[v.Name], _ = strconv.Atoi(v.Value)
	}
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	known := 0
	for _, want := range registry.Formats {
		format := engine.Format(numbers[want.Name])
		texelBytes, qualifier := format.Facts()
		if texelBytes == 0 {
			continue
		}
		known++
		// A copy leaves the stencil out.
		if "VK_FORMAT_"+format.String() != want.Name || plain(qualifier) != plain(want.SPIRV.Name) ||
			texelBytes != want.BlockSize && !strings.Contains(want.Name, "_S8") {
			t.Errorf("%v has %d bytes and the qualifier %q, want %+v", format, texelBytes, qualifier, want)
		}
	}
	if known < 50 {
		t.Errorf("only %d formats were compared", known)
	}
}
