package scanfile

import (
	"fmt"

	"github.com/scoria/scoria/internal/files/arrayfile"
)

// Values of image_key. Alignment frames are projections retaken to check for
// drift; they are marked in image_key_control, and sometimes in image_key.
const (
	keyAlignment  = -1
	keyProjection = 0
	keyFlat       = 1
	keyDark       = 2
	keyInvalid    = 3
)

// sortFrames divides an NXtomo stack, so far all in s.Projections, by its keys.
func (s *Scan) sortFrames(where parts) error {
	stack := s.Projections
	keys, err := readKeys(where.keys, stack.Len())
	if err != nil {
		return err
	}
	control := keys
	if where.controlKeys != "" {
		if control, err = readKeys(where.controlKeys, stack.Len()); err != nil {
			return err
		}
	}
	frames := map[int32][]int{}
	for i, key := range keys {
		if control[i] == keyAlignment || control[i] == keyInvalid {
			key = control[i]
		}
		frames[key] = append(frames[key], i)
		if key != keyFlat {
			continue
		}
		if position := len(frames[keyProjection]); len(s.Flats) == 0 || s.Flats[len(s.Flats)-1].Position != position {
			s.Flats = append(s.Flats, Flats{stack.subset(nil), position})
		}
		group := s.Flats[len(s.Flats)-1]
		group.indices = append(group.indices, i)
	}
	if s.Projections = stack.subset(frames[keyProjection]); s.Projections.Len() == 0 {
		return fmt.Errorf("%s: none of the %d frames is a projection (key 0)", where.keys, len(keys))
	}
	if darks := frames[keyDark]; darks != nil {
		s.Darks = stack.subset(darks)
	}
	if invalid, alignment := len(frames[keyInvalid]), len(frames[keyAlignment]); invalid+alignment > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s: left out %d frames marked invalid and %d taken for alignment", where.data, invalid, alignment))
	}
	return nil
}

func readKeys(path string, frames int) ([]int32, error) {
	a, err := arrayfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if a.Len() != frames {
		return nil, fmt.Errorf("%s: there are %d keys for %d frames", path, a.Len(), frames)
	}
	if err := a.CheckComplete(); err != nil { // the fill value would pass for a projection's key
		return nil, err
	}
	keys, err := arrayfile.Read[int32](a)
	for i, key := range keys {
		if key < keyAlignment || key > keyInvalid {
			return nil, fmt.Errorf("%s: frame %d has key %d; keys are 0 (projection), 1 (flat), 2 (dark), 3 (invalid) and -1 (alignment)", path, i, key)
		}
	}
	return keys, err
}
