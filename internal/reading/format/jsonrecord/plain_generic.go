//go:build !amd64 || purego

package jsonrecord

func decodePlain(text, source []byte, written, read, limit int) (_, _ int) {
	return decodePlainGeneric(text, source, written, read, limit)
}
