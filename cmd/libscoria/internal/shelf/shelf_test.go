package shelf

import "testing"

type item struct{ bytes, closes int }

func (i *item) Bytes() int { return i.bytes }
func (i *item) Close()     { i.closes++ }

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	for name, s := range map[string]*Shelf{"count": {MaxItems: 2, MaxBytes: 99}, "bytes": {MaxItems: 99, MaxBytes: 25}} {
		a, b, c := &item{bytes: 10}, &item{bytes: 10}, &item{bytes: 10}
		s.Put("a", a)
		s.Put("b", b)
		s.Put("a", s.Take("a"))
		s.Put("c", c)
		if a.closes != 0 || b.closes != 1 || c.closes != 0 || s.Take("b") != nil {
			t.Errorf("bound on %s: closed %d, %d and %d times, want only b closed and gone", name, a.closes, b.closes, c.closes)
		}
		if items, bytes := s.Contents(); items != 2 || bytes != 20 {
			t.Errorf("bound on %s: holds %d items of %d bytes, want 2 of 20", name, items, bytes)
		}
	}
}

func TestAnOversizedItemDisplacesNothing(t *testing.T) {
	s, small, large := Shelf{MaxItems: 9, MaxBytes: 25}, &item{bytes: 10}, &item{bytes: 26}
	s.Put("small", small)
	s.Put("large", large)
	if large.closes != 1 || s.Take("small") != Item(small) {
		t.Errorf("the large item was closed %d times and the small one %d, want 1 and 0", large.closes, small.closes)
	}
}

func TestClearSparesWhatIsInUse(t *testing.T) {
	s, first, second := Shelf{MaxItems: 9, MaxBytes: 99}, &item{}, &item{}
	s.Put("same", first)
	s.Put("same", second)
	taken := s.Take("same")
	if !s.Clear() || s.Clear() || taken != Item(second) || first.closes != 1 || second.closes != 0 {
		t.Errorf("closed the idle item %d times and the taken one %d, want 1 and 0", first.closes, second.closes)
	}
}

func TestKeysThatNeverComeBackLeaveLittle(t *testing.T) {
	s, small := Shelf{MaxItems: 99, MaxBytes: 9999, StaleBytes: 25}, &item{bytes: 1}
	s.Put("small", small)
	for range 50 {
		s.Put("large", &item{bytes: 20})
	}
	if items, bytes := s.Contents(); items != freshItems+2 || bytes != 20*(freshItems+1)+1 || small.closes != 0 {
		t.Errorf("holds %d items of %d bytes, want the fresh ones, one more and the small one", items, bytes)
	}
}
