package bpe

import _ "embed" // for the vocabularies

// These are stored Vocabularies of OpenAI's models, which generate.go writes. Their pages are not even read until a job needs them.
var (
	//go:embed cl100k_base.vocabulary
	CL100K []byte
	//go:embed o200k_base.vocabulary
	O200K []byte
)
