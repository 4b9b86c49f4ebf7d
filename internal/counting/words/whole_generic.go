//go:build !amd64 || purego

package words

func replaceLineFeeds(text []byte) (done int) { return replaceLineFeedsGeneric(text) }
