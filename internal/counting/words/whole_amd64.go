//go:build !purego

package words

func blankLineFeeds(text []byte) (done int) {
	if hasVectors {
		done = blankLineFeedsAVX2(text)
	}
	return done + blankLineFeedsGeneric(text[done:])
}

//go:noescape
func blankLineFeedsAVX2(text []byte) (done int)
