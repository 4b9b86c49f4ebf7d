//go:build !amd64 || purego

package words

func findLabels(labels, text []byte) { findLabelsGeneric(labels, text) }
