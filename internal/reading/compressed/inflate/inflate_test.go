package inflate

import (
	"bufio"
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"testing"
	"testing/iotest"
)

func deflate(t testing.TB, data []byte, level int) []byte {
	t.Helper()
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, level)
	if _, err := w.Write(data); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return out.Bytes()
}

// sample has matches of every length and distance, and bytes so rare that their codes need subtables.
func sample(random *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		data = append(data, byte(random.ExpFloat64()*12))
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1<<random.IntN(10)) * random.IntN(2) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data
}

// eachKernel runs a test with the portable code, and with the code that this CPU uses.
func eachKernel(test func(name string)) {
	native := decodeSymbols
	decodeSymbols = decodeSymbolsGo
	test("portable")
	decodeSymbols = native
	test("native")
}

// compare holds the Reader to the standard library's result, verdict and place in the input.
func compare(t testing.TB, r *Reader, stream []byte) {
	t.Helper()
	const most = 4 << 20
	rest := bytes.NewReader(stream)
	want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(rest), most))
	eachKernel(func(name string) {
		input := bufio.NewReaderSize(iotest.HalfReader(bytes.NewReader(stream)), 4*lookahead)
		r.Reset(input)
		got, err := io.ReadAll(io.LimitReader(r, most))
		left, _ := io.Copy(io.Discard, input)
		common := min(len(got), len(want))
		switch {
		case (err == nil) != (wantErr == nil):
			t.Fatalf("%s: got %v, want %v", name, err, wantErr)
		case !bytes.Equal(got[:common], want[:common]) || err == nil && len(got) != len(want):
			t.Fatalf("%s: got %d bytes that differ from the library's %d", name, len(got), len(want))
		case err == nil && len(got) < most && left != int64(rest.Len()):
			t.Fatalf("%s: %d bytes are left, want %d", name, left, rest.Len())
		}
	})
}

func TestStreamsOfEveryLevelEqualTheLibrary(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 2)), new(Reader)
	for _, size := range []int{0, 1, 30, 5000, 3 * windowSize} {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, 1, 6, 9} {
			compare(t, r, append(deflate(t, sample(random, size), level), "what follows"...))
		}
	}
}

func TestDamagedStreamsFailAsInTheLibrary(t *testing.T) {
	random, r := rand.New(rand.NewPCG(3, 4)), new(Reader)
	for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, 6} {
		for _, size := range []int{20, 1500} {
			stream := deflate(t, sample(random, size), level)
			for at := range stream {
				r.Reset(bufio.NewReader(bytes.NewReader(stream[:at])))
				if _, err := io.Copy(io.Discard, r); !errors.Is(err, io.ErrUnexpectedEOF) {
					t.Fatalf("cut at %d of %d bytes: got %v", at, len(stream), err)
				}
				damaged := bytes.Clone(stream)
				damaged[at] ^= 1 << random.IntN(8)
				compare(t, r, damaged)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	random, r := rand.New(rand.NewPCG(5, 6)), new(Reader)
	for _, size := range []int{0, 20, 300, 20_000} {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, 9} {
			f.Add(deflate(f, sample(random, size), level))
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte) { compare(t, r, stream) })
}

// BenchmarkReader inflates the gzip file that WORDMILL_BENCH_GZIP names, which gzip -n must have written, or else a sample.
func BenchmarkReader(b *testing.B) {
	const gzipHeader = 10
	stream := deflate(b, sample(rand.New(rand.NewPCG(7, 8)), 4<<20), 6)
	if file, err := os.ReadFile(os.Getenv("WORDMILL_BENCH_GZIP")); err == nil {
		stream = file[gzipHeader:]
	}
	r := new(Reader)
	eachKernel(func(name string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r.Reset(bufio.NewReaderSize(bytes.NewReader(stream), 128<<10))
				size, err := io.Copy(io.Discard, r)
				if err != nil {
					b.Fatal(err)
				}
				b.SetBytes(size)
			}
		})
	})
}
