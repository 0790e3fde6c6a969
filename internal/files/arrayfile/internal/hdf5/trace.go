package hdf5

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/scoria/scoria/internal/files/libhdf5"
)

// Files returns the files that the objects at or below root lie in or are reached through: by external links,
// as sources of virtual datasets, or as raw storage. What cannot be opened ends that branch only.
func Files(file, root string) []string {
	t := tracer{files: []string{file}, seen: map[string]bool{}}
	_ = libhdf5.Do(func(h *scope) { t.follow(h, file, root, 0) }) // without libhdf5 nothing is read either
	return t.files
}

// A tracer resolves links itself, since libhdf5 does not tell of the files that it passes on the way.
type tracer struct {
	files []string
	seen  map[string]bool // paths, and objects by their identity
}

// firstTime also bounds the work that a damaged file can cause.
func (t *tracer) firstTime(key string) bool {
	if t.seen[key] || len(t.seen) > maxEntries {
		return false
	}
	t.seen[key] = true
	return true
}

// follow traces a path from a file's root.
func (t *tracer) follow(h *scope, file, name string, depth int) {
	if depth > maxDepth || !t.firstTime(file+"::"+name) {
		return
	}
	t.files = append(t.files, file)
	_ = h.Try(func(h *scope) {
		object, at := h.Open("H5Oopen", openFile(h, file), "/", defaults), "/"
		parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
		for i, part := range parts {
			if t.followLink(h, file, object, at, part, strings.Join(parts[i+1:], "/"), depth) {
				return
			}
			object, at = h.Open("H5Oopen", object, part, defaults), path.Join(at, part)
		}
		t.visit(h, file, object, at, depth)
	})
}

// followLink traces a soft or external link in the group at a path, and then the rest of a path from there.
// It returns false for a hard link.
func (t *tracer) followLink(h *scope, file string, group id, at, link, rest string, depth int) bool {
	value := make([]byte, 4096)
	if h.Try(func(h *scope) { h.Call("H5Lget_val", group, link, value, len(value)-1, defaults) }) != nil {
		return false
	}
	if value[0] == 0 { // an external link: flags, then two strings
		target := bytes.SplitN(value[1:], []byte{0}, 3)
		if other, err := findLinked(file, string(target[0]), "HDF5_EXT_PREFIX"); err == nil {
			t.follow(h, other, path.Join("/", string(target[1]), rest), depth+1)
		}
		return true
	}
	target := libhdf5.GoString(&value[0])
	if !path.IsAbs(target) {
		target = path.Join(at, target)
	}
	t.follow(h, file, path.Join(target, rest), depth+1)
	return true
}

// visit traces a dataset, or all that is in a group.
func (t *tracer) visit(h *scope, file string, object id, at string, depth int) {
	if depth > maxDepth || !t.firstTime(identify(h, object)) {
		return
	}
	switch h.Call("H5Iget_type", object) {
	case kindDataset:
		creation := h.Open("H5Dget_create_plist", object)
		t.followSources(h, file, creation, depth)
		t.addRawStorage(h, file, creation)
	case kindGroup:
		for _, link := range h.LinkNames(object) {
			if t.followLink(h, file, object, at, link, "", depth) {
				continue
			}
			_ = h.Try(func(h *scope) {
				t.visit(h, file, h.Open("H5Oopen", object, link, defaults), path.Join(at, link), depth+1)
			})
		}
	}
}

func (t *tracer) followSources(h *scope, holder string, creation id, depth int) {
	if h.Call("H5Pget_layout", creation) != layoutVirtual {
		return
	}
	var mappings int
	h.Call("H5Pget_virtual_count", creation, &mappings)
	for i := range min(mappings, maxEntries) {
		filePattern, namePattern := h.Text("H5Pget_virtual_filename", creation, i), h.Text("H5Pget_virtual_dsetname", creation, i)
		// %b in a name stands for 0, 1, 2 and so on, up to the first that is absent.
		previous := ""
		for block := 0; h.Err() == nil; block++ {
			file, err := findLinked(holder, numberName(filePattern, block), "HDF5_VDS_PREFIX")
			if err != nil || file == previous {
				break
			}
			previous = file
			t.follow(h, file, numberName(namePattern, block), depth+1)
		}
	}
}

// addRawStorage adds the files outside HDF5 that hold a dataset's values.
func (t *tracer) addRawStorage(h *scope, holder string, creation id) {
	prefix := strings.Replace(os.Getenv("HDF5_EXTFILE_PREFIX"), "${ORIGIN}", filepath.Dir(holder), 1)
	for i := range h.Call("H5Pget_external_count", creation) {
		buffer := make([]byte, 4096)
		h.Call("H5Pget_external", creation, i, len(buffer)-1, buffer, nil, nil)
		name := libhdf5.GoString(&buffer[0])
		if prefix != "" && !filepath.IsAbs(name) {
			name = prefix + "/" + name
		}
		t.files = append(t.files, name)
	}
}
