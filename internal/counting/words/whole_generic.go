//go:build !amd64 || purego

package words

func blankLineFeeds(text []byte) (done int) { return blankLineFeedsGeneric(text) }
