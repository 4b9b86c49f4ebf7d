//go:build ignore

// This program writes the built-in vocabularies. Its argument is a folder with tiktoken's files
// cl100k_base.tiktoken and o200k_base.tiktoken.
//
// Those give each token a rank, and any two tokens merge if their bytes together are a token. But a token always
// comes from the same two, since nothing outside it takes part. So one merge for each token gives the same results.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words/bpe"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run generate.go FOLDER")
	}
	// The digests are those that tiktoken checks.
	write("cl100k_base", "llama3", "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7")
	write("o200k_base", "o200k", "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d")
}

func write(name, pattern, digest string) {
	file, err := os.ReadFile(filepath.Join(os.Args[1], name+".tiktoken"))
	check(err)
	if fmt.Sprintf("%x", sha256.Sum256(file)) != digest {
		log.Fatalf("%s is not the published file", name)
	}
	var tokens []string
	ranks := map[string]uint32{}
	for line := range bytes.Lines(file) {
		token, err := base64.StdEncoding.DecodeString(string(bytes.Fields(line)[0]))
		check(err)
		ranks[string(token)], tokens = uint32(len(tokens)), append(tokens, string(token))
	}

	v := bpe.Vocabulary{Pipeline: bpe.Pipeline{ByteLevel: true, Patterns: []string{pattern}}}
	for rank, token := range tokens {
		v.Tokens = append(v.Tokens, bpe.AppendByteLevel(nil, []byte(token)))
		if len(token) > 1 {
			left, right := lastPair(token, ranks)
			v.Merges = append(v.Merges, bpe.Merge{Left: ranks[left], Right: ranks[right], Merged: uint32(rank)})
		}
		// The pattern of cl100k_base differs from Llama 3's only in that it keeps the white space at the end of a text whole.
		// That changes nothing unless a token of white space goes on after its last line end.
		if end := bytes.LastIndexAny([]byte(token), "\r\n"); end >= 0 && end < len(token)-1 && pattern == "llama3" {
			log.Fatalf("the token %q goes on after a line end", token)
		}
	}
	check(os.WriteFile(name+".vocabulary", v.Encode(), 0o666))
}

// lastPair merges the bytes of a token until two parts are left.
func lastPair(token string, ranks map[string]uint32) (left, right string) {
	var parts []string
	for i := range len(token) {
		parts = append(parts, token[i:i+1])
	}
	for len(parts) > 2 {
		best := -1
		for i := range len(parts) - 1 {
			if rank, merges := ranks[parts[i]+parts[i+1]]; merges && (best < 0 || rank < ranks[parts[best]+parts[best+1]]) {
				best = i
			}
		}
		if best < 0 {
			log.Fatalf("no merges lead to the token %q", token)
		}
		parts = slices.Replace(parts, best, best+2, parts[best]+parts[best+1])
	}
	return parts[0], parts[1]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
