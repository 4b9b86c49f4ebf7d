package words

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"runtime"

	"github.com/wordmill/wordmill/internal/support/hugepage"
)

// The hashes differ in each process, so that no input can be made to collide. A collision would only cost time.
var (
	hashBase     = rand.Uint64() | 1
	shortSeeds   = [2]uint64{rand.Uint64(), rand.Uint64()}
	longWordSeed = maphash.MakeSeed()
)

// shortMasks selects the bytes of a short word from the two numbers that start with it.
var shortMasks = func() (masks [shortWord + 1][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

// hashShort hashes a word of at most shortWord bytes, given that many bytes that start with it.
func hashShort(start *[shortWord]byte, size int) uint64 {
	masks := &shortMasks[size]
	high, low := bits.Mul64(binary.LittleEndian.Uint64(start[:])&masks[0]^shortSeeds[0], binary.LittleEndian.Uint64(start[8:])&masks[1]^shortSeeds[1])
	return high ^ low
}

// hashWord hashes any word. Padding must follow it.
func hashWord(word []byte) uint64 {
	if len(word) > shortWord {
		return maphash.Bytes(longWordSeed, word)
	}
	return hashShort((*[shortWord]byte)(word[:shortWord]), len(word))
}

// nextSum returns the hash of a sequence of words, given that of all but the last, and that of the last.
func nextSum(sum, word uint64) uint64 { return (sum + word) * hashBase }

// hashFilter is a Bloom filter that sets three bits of one element for each hash.
type hashFilter []uint64

func newHashFilter(hashes int) hashFilter { return hugepage.Make[uint64](hashes/2 + 1) }

// filterMasks holds some choices of three bits. Looking one up is faster than making it.
var filterMasks = func() (masks [1 << 10]uint64) {
	for i := range masks {
		for range 3 {
			masks[i] |= 1 << rand.N(64)
		}
	}
	return masks
}()

func (f hashFilter) place(hash uint64) (at, mask uint64) {
	return hash >> 32 * uint64(len(f)) >> 32, filterMasks[hash>>22%uint64(len(filterMasks))]
}

func (f hashFilter) add(hash uint64) {
	at, mask := f.place(hash)
	f[at] |= mask
}

// mayHaveEach tests every stride-th sequence, up to 64 of them, given the sums at their starts and ends. It returns a bit for each.
// Its loop neither branches nor stores, so that its cache misses overlap.
func (f hashFilter) mayHaveEach(starts, ends []uint64, power uint64, stride int) (passed uint64) {
	starts = starts[:len(ends)]
	for i := (len(ends) - 1) / stride * stride; i >= 0; i -= stride {
		at, mask := f.place(ends[i] - starts[i]*power)
		passed = 2*passed + uint64(isBelow(uint(mask&^f[at]), 1))
	}
	return passed
}

// hashIndex holds values above zero under the upper halves of their hashes, with open addressing.
type hashIndex []taggedValue

type taggedValue struct{ tag, value uint32 }

func newHashIndex(values int) hashIndex { return hugepage.Make[taggedValue](2*values + 1) }

// find returns the first slot, starting from at, that is free or has the tag.
func (x hashIndex) find(tag uint32, at int) int {
	for ; ; at++ {
		if at == len(x) {
			at = 0
		}
		if x[at].tag == tag || x[at].value == 0 {
			return at
		}
	}
}

func tagOf(hash uint64) uint32 { return uint32(hash >> 32) }

func (x hashIndex) first(hash uint64) (tag uint32, at int) {
	tag = tagOf(hash)
	return tag, x.find(tag, x.home(hash))
}

func (x hashIndex) home(hash uint64) int { return int(hash >> 32 * uint64(len(x)) >> 32) }

// prefetch starts to load the candidates' slots. Go has no prefetch, but a load whose result is not needed yet has the same effect.
func (x hashIndex) prefetch(candidates []candidate) {
	var loaded uint32
	for _, c := range candidates {
		loaded += x[x.home(c.hash)].tag
	}
	runtime.KeepAlive(loaded)
}

// add does nothing if the hash has this value already.
func (x hashIndex) add(hash uint64, value uint32) {
	tag, at := x.first(hash)
	for x[at].value != 0 && x[at].value != value {
		at = x.find(tag, at+1)
	}
	x[at].tag, x[at].value = tag, value
}
