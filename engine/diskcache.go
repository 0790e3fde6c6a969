package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/google/uuid"

	"github.com/scoria/scoria/vk"
)

// maxCacheBytes is where a cache that has gathered too many kernels starts again.
const maxCacheBytes = 128 << 20

// cacheHeader precedes the driver's data. Drivers trust that data, so all of it is checked first.
type cacheHeader struct {
	Magic                         [8]byte // ends in the format's version
	Vendor, Device, DriverVersion uint32
	CacheUUID                     [16]byte
	Length                        uint64
	Hash                          [sha256.Size]byte
}

// diskCache keeps the driver's compiled pipelines between runs. Its failures cost only time, so they are logged.
type diskCache struct {
	dev    *Device
	path   string // "" for none
	load   sync.Once
	cache  vk.PipelineCache
	loaded cacheHeader
}

func newDiskCache(d *Device, opts Options) *diskCache {
	c := &diskCache{dev: d}
	if !opts.NoCache && opts.Compiled == nil {
		c.path = d.physical.cacheFile(opts, "pipelines", "bin")
	}
	return c
}

// cacheFile returns the path of one of the files that are kept for a device and driver, or "" if there is no folder.
func (p *physical) cacheFile(opts Options, kind, extension string) string {
	dir := opts.CacheDir
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(base, "scoria")
	}
	identity := fmt.Append(nil, p.properties.VendorID, p.properties.DeviceID, p.properties.PipelineCacheUUID)
	return filepath.Join(dir, kind+"-"+uuid.NewSHA1(uuid.Nil, identity).String()+"."+extension)
}

func (c *diskCache) headerFor(data []byte) cacheHeader {
	p := &c.dev.physical.properties
	return cacheHeader{
		[8]byte([]byte("scoriaP1")), p.VendorID, p.DeviceID, p.DriverVersion, p.PipelineCacheUUID,
		uint64(len(data)), sha256.Sum256(data),
	}
}

// handle loads the cache on first use. It is null where there is none.
func (c *diskCache) handle() vk.PipelineCache {
	c.load.Do(func() {
		if c.path == "" {
			return
		}
		d := c.dev
		data, readErr := c.read()
		if errors.Is(readErr, fs.ErrNotExist) {
			readErr = nil
		}
		info := vk.PipelineCacheCreateInfo{SType: vk.StructureTypePipelineCacheCreateInfo}
		if len(data) > 0 {
			info.InitialDataSize, info.PInitialData = uintptr(len(data)), unsafe.Pointer(&data[0])
		}
		createErr := create("vkCreatePipelineCache", d.vk.CreatePipelineCache, d.handle, &info, &c.cache)
		if err := errors.Join(readErr, createErr); err != nil {
			d.logger.Warn("the pipeline cache is ignored", "path", c.path, "reason", err)
		}
	})
	return c.cache
}

func (c *diskCache) read() ([]byte, error) {
	file, err := os.Open(c.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var header cacheHeader
	if err := binary.Read(file, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxCacheBytes))
	if err != nil {
		return nil, err
	}
	if header != c.headerFor(data) {
		return nil, errors.New("it is damaged, too large or from another driver")
	}
	c.loaded = header
	return data, nil
}

func (c *diskCache) close(save bool) {
	if c.cache == 0 {
		return
	}
	if save {
		if err := c.save(); err != nil {
			c.dev.logger.Warn("the pipeline cache was not saved", "path", c.path, "reason", err)
		}
	}
	c.dev.vk.DestroyPipelineCache(c.dev.handle, c.cache, nil)
}

func (c *diskCache) save() error {
	d := c.dev
	var size uintptr
	if err := check("vkGetPipelineCacheData", d.vk.GetPipelineCacheData(d.handle, c.cache, &size, nil)); err != nil || size == 0 {
		return err
	}
	data := make([]byte, size)
	result := d.vk.GetPipelineCacheData(d.handle, c.cache, &size, unsafe.Pointer(&data[0]))
	header := c.headerFor(data[:size])
	if err := check("vkGetPipelineCacheData", result); err != nil || header == c.loaded {
		return err
	}
	start, err := binary.Append(nil, binary.LittleEndian, header)
	if err != nil {
		return err
	}
	return replaceFile(c.path, append(start, data[:size]...))
}

// replaceFile writes a file whole or not at all, since other processes may be reading it or saving their own.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, writeErr := draft.Write(data)
	if err := errors.Join(writeErr, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
