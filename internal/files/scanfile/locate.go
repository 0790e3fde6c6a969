package scanfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/angles"
	"github.com/scoria/scoria/internal/files/arrayfile"
)

// parts names a scan's arrays as arrayfile.Open takes them; "" for none.
type parts struct {
	format            Format
	data, angles      string
	flats, darks      string // Data Exchange
	keys, controlKeys string // NXtomo
	monitor           string // NeXus
	// sinogramOrder is set if the data is known to be (rows, angles, columns).
	sinogramOrder bool

	tree tree
	// group is the entry or group that tells this scan from others in the file.
	group string
	// detectors are the groups through which NXtomo frames were found. They may say how it is flipped.
	detectors []string
}

// A tree is the datasets of an HDF5 file, by path. Broken links are included,
// so that opening one reports what is missing.
type tree struct {
	file    string
	entries map[string]arrayfile.Entry
}

func locate(name string) (parts, error) {
	plain := parts{format: Stack, data: name}
	file, inner, ok := arrayfile.SplitHDF5(name)
	if !ok {
		return plain, nil
	}
	entries, err := arrayfile.ListHDF5(file, inner)
	if err != nil {
		return plain, nil // opening it as an array gives this error with more help
	}
	t := tree{file, map[string]arrayfile.Entry{}}
	for _, e := range entries {
		t.entries[e.Path] = e
	}
	var found []parts
	for _, recognise := range []func(string) (parts, bool){t.nxtomo, t.dataExchange, t.nxdata} {
		for _, e := range entries {
			if p, ok := recognise(e.Path); ok && e.Path != inner {
				p.tree = t
				found = t.merge(found, p)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return parts{}, t.severalScans(found)
		}
	}
	// What is left may be a small part of a scan whose frames are out of reach.
	for _, e := range entries {
		if e.Broken && slices.Contains([]string{"instrument", "detector", "data", "exchange"}, path.Base(e.Path)) {
			plain.data = t.name(e.Path)
			break
		}
	}
	return plain, nil
}

// merge adds a scan, or completes the one that links lead to by another path.
func (t tree) merge(found []parts, p parts) []parts {
	i := slices.IndexFunc(found, func(q parts) bool {
		// Where a link is broken, its target is not known, but an entry's data group only repeats its detector.
		repeats := q.group == p.group && slices.Contains(slices.Concat(p.detectors, q.detectors), path.Join(p.group, "data"))
		return t.entry(q.data).ID == t.entry(p.data).ID || repeats && (t.broken(p.data) || t.broken(q.data))
	})
	if i < 0 {
		return append(found, p)
	}
	q := &found[i]
	q.data, q.keys, q.angles = t.either(q.data, p.data), t.either(q.keys, p.keys), t.either(q.angles, p.angles)
	q.controlKeys, q.monitor = t.either(q.controlKeys, p.controlKeys), t.either(q.monitor, p.monitor)
	q.detectors = append(q.detectors, p.detectors...)
	return found
}

func (t tree) severalScans(found []parts) error {
	var groups []string
	for _, p := range found {
		groups = append(groups, p.group)
	}
	if len(slices.Compact(slices.Clone(groups))) < len(groups) { // several detectors in one entry
		for i, p := range found {
			groups[i] = path.Dir(t.entry(cmp.Or(p.keys, p.data)).Path)
		}
	}
	sound := max(slices.IndexFunc(found, func(p parts) bool { return !t.broken(p.data) }), 0)
	return fmt.Errorf("%s: it holds %d scans; name one, as in %s. They are %s",
		t.file, len(found), t.name(groups[sound]), strings.Join(groups, ", "))
}

// name turns a path in the file into a name for arrayfile.Open, and entry looks such a name up.
func (t tree) name(inner string) string { return t.file + "::" + inner }

func (t tree) entry(name string) arrayfile.Entry {
	return t.entries[strings.TrimPrefix(name, t.name(""))]
}

func (t tree) broken(name string) bool { return t.entry(name).Broken }

// either returns the first of the names that is sound, or else the first that is broken, or "".
func (t tree) either(names ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return name != "" && !t.broken(name) }); i >= 0 {
		return names[i]
	}
	return cmp.Or(names...)
}

// find returns the name of a dataset in a group that holds anything, or of the broken link on the way to it, or "".
func (t tree) find(group, dataset string) string {
	inner := path.Join(group, dataset)
	if e, ok := t.entries[inner]; ok && !slices.Contains(e.Shape, 0) {
		return t.name(inner)
	}
	for ; inner != "/"; inner = path.Dir(inner) {
		if t.entries[inner].Broken {
			return t.name(inner)
		}
	}
	return ""
}

// attributes returns none where they cannot be read: the object's own faults are reported when it is opened.
func (t tree) attributes(inner string, names ...string) map[string]arrayfile.Attribute {
	attributes, _ := arrayfile.AttributesHDF5(t.file, inner, names...)
	return attributes
}

// nxtomo recognises a scan by its image_key rather than by NX_class attributes
// and the definition field, which converters often leave out.
func (t tree) nxtomo(key string) (parts, bool) {
	if path.Base(key) != "image_key" {
		return parts{}, false
	}
	detector := path.Dir(key)
	entry := path.Dir(detector) // the keys are in entry/data or in entry/instrument/detector
	signal := t.attributes(detector, "signal")["signal"].Text
	if path.Base(detector) != "data" && (signal == "" || path.Base(entry) == "instrument") {
		entry = path.Dir(entry)
	}
	p := parts{
		format: NXtomo, group: entry, detectors: []string{detector}, keys: t.name(key),
		data: cmp.Or(t.find(detector, "data"), t.find(detector, signal), t.find(entry, "data/data")),
		angles: t.either(
			t.find(entry, "sample/rotation_angle"), t.find(entry, "data/rotation_angle"), t.find(detector, "rotation_angle")),
		controlKeys: t.find(detector, "image_key_control"),
		monitor:     t.find(entry, "control/data"),
	}
	return p, p.data != ""
}

func (t tree) dataExchange(data string) (parts, bool) {
	if path.Base(data) != "data" {
		return parts{}, false
	}
	group := path.Dir(data)
	p := parts{
		format: DataExchange, group: group, data: t.name(data),
		flats: t.find(group, "data_white"), darks: t.find(group, "data_dark"), angles: t.find(group, "theta"),
	}
	return p, path.Base(group) == "exchange" || p.flats != "" || p.angles != ""
}

// nxdata recognises the signal of a NeXus data group. Older files mark the dataset, and newer ones its group.
func (t tree) nxdata(data string) (parts, bool) {
	e, group := t.entries[data], path.Dir(data)
	if !e.Broken && (!e.Type.Valid() || len(e.Shape) < 2 || len(e.Shape) > 3) {
		return parts{}, false
	}
	own, groups := t.attributes(data, "signal", "axes"), t.attributes(group, "signal", "axes")
	marked := own["signal"].Text == "1" || slices.Equal(own["signal"].Numbers, []float64{1})
	if !marked && groups["signal"].Text != path.Base(data) {
		return parts{}, false
	}
	entry := path.Dir(group)
	p := parts{format: NXdata, group: entry, data: t.name(data), monitor: t.find(entry, "control/data")}
	axes := strings.Split(strings.ReplaceAll(cmp.Or(groups["axes"].Text, own["axes"].Text), ",", ":"), ":")
	for i, axis := range axes[:min(len(axes), max(len(e.Shape)-1, 1))] {
		if name := t.find(group, strings.TrimSpace(axis)); name != "" && p.angles == "" && t.holdsAngles(name) {
			p.angles, p.sinogramOrder = name, i == 1
		}
	}
	p.angles = t.either(p.angles, t.find(group, "rotation_angle"), t.find(entry, "sample/rotation_angle"))
	return p, true
}

// holdsAngles tells an axis of angles from one of frame numbers or times.
func (t tree) holdsAngles(name string) bool {
	inner := t.entry(name).Path
	return angles.IsLabel(path.Base(inner)) || angles.IsLabel(t.attributes(inner, "units")["units"].Text)
}
