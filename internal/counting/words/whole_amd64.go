//go:build !purego

package words

func replaceLineFeeds(text []byte) (done int) {
	if hasVectors {
		done = replaceLineFeedsAVX2(text)
	}
	return done + replaceLineFeedsGeneric(text[done:])
}

//go:noescape
func replaceLineFeedsAVX2(text []byte) (done int)
