package setup

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// Size is a number of bytes, written as 7, 64MiB or 1.5GB. Zero means unset.
type Size int64

// UnmarshalText reads a positive size. Empty text, as from an empty variable, leaves it unset.
func (s *Size) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes == 0 || bytes > math.MaxInt64/4 {
		return fmt.Errorf("%q is not a size: write a positive number of bytes, or one such as 64MiB", text)
	}
	*s = Size(bytes)
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s)) }
