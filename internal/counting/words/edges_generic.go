//go:build !(amd64 || arm64) || purego

package words

func findEdges(edges []uint32, text []byte, from int, inWord uint64, s *separators) int {
	return findEdgesGeneric(edges, text, from, inWord, s)
}
