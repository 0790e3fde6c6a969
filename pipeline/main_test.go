package pipeline_test

import (
	"testing"

	"github.com/scoria/scoria/internal/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }
