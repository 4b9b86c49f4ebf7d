// Package bitmap is a set of small numbers. Runs store its bytes, so its layout must not change.
package bitmap

// Bitmap has a bit for each number, from the lowest bit of its first byte.
type Bitmap []byte

// New returns an empty Bitmap for the numbers below size.
func New(size int) Bitmap { return make(Bitmap, (size+7)/8) }

// Has reports whether a number's bit is set.
func (b Bitmap) Has(number uint32) bool { return b[number/8]>>(number%8)&1 != 0 }

// Set sets a number's bit.
func (b Bitmap) Set(number uint32) { b[number/8] |= 1 << (number % 8) }

// Clear clears it.
func (b Bitmap) Clear(number uint32) { b[number/8] &^= 1 << (number % 8) }
