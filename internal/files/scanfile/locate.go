package scanfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

// parts names a scan's arrays as arrayfile.Open takes them; "" for none.
type parts struct {
	format              Format
	data, angles        string
	flats, darks        string // Data Exchange
	keys, controlKeys   string // NXtomo
	group, dataIdentity string // which tell scans in one file apart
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
	for _, recognise := range []func(string) (parts, bool){t.nxtomo, t.dataExchange} {
		for _, e := range entries {
			if p, ok := recognise(e.Path); ok && e.Path != inner {
				found = merge(found, p)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return parts{}, severalScans(file, found)
		}
	}
	return plain, nil
}

// merge adds a scan, or completes the one that links lead to by another path.
func merge(found []parts, p parts) []parts {
	i := slices.IndexFunc(found, func(q parts) bool { return q.dataIdentity == p.dataIdentity })
	if i < 0 {
		return append(found, p)
	}
	found[i].angles = cmp.Or(found[i].angles, p.angles)
	found[i].controlKeys = cmp.Or(found[i].controlKeys, p.controlKeys)
	return found
}

func severalScans(file string, found []parts) error {
	var groups []string
	for _, p := range found {
		groups = append(groups, p.group)
	}
	if len(slices.Compact(slices.Clone(groups))) < len(groups) { // several detectors in one entry
		for i, p := range found {
			groups[i] = path.Dir(strings.TrimPrefix(p.keys, file+"::"))
		}
	}
	return fmt.Errorf("%s: it holds %d scans; name one, as in %s::%s. They are %s", file, len(found), file, groups[0], strings.Join(groups, ", "))
}

// first returns the first of the names in a group that exists, or "".
func (t tree) first(group string, names ...string) string {
	for _, name := range names {
		if e, ok := t.entries[path.Join(group, name)]; ok && (e.Broken || !slices.Contains(e.Shape, 0)) {
			return t.file + "::" + e.Path
		}
	}
	return ""
}

func (t tree) identity(name string) string {
	return t.entries[strings.TrimPrefix(name, t.file+"::")].ID
}

// nxtomo recognises a scan by its image_key rather than by NX_class attributes
// and the definition field, which converters often leave out.
func (t tree) nxtomo(key string) (parts, bool) {
	if path.Base(key) != "image_key" {
		return parts{}, false
	}
	detector := path.Dir(key)
	entry := path.Dir(detector) // the keys are in entry/data or in entry/instrument/detector
	if path.Base(detector) != "data" {
		entry = path.Dir(entry)
	}
	p := parts{
		format: NXtomo, group: entry, keys: t.file + "::" + key,
		data:        cmp.Or(t.first(detector, "data"), t.first(entry, "data/data")),
		angles:      cmp.Or(t.first(entry, "sample/rotation_angle", "data/rotation_angle"), t.first(detector, "rotation_angle")),
		controlKeys: t.first(detector, "image_key_control"),
	}
	p.dataIdentity = t.identity(p.data)
	return p, p.data != ""
}

func (t tree) dataExchange(data string) (parts, bool) {
	group := path.Dir(data)
	p := parts{
		format: DataExchange, group: group, data: t.file + "::" + data, dataIdentity: t.entries[data].ID,
		flats: t.first(group, "data_white"), darks: t.first(group, "data_dark"), angles: t.first(group, "theta"),
	}
	return p, path.Base(data) == "data" && (path.Base(group) == "exchange" || p.flats != "" || p.angles != "")
}
