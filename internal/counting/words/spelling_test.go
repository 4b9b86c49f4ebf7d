package words

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
	"github.com/wordmill/wordmill/internal/job"
)

func TestOneWordHasOneSpelling(t *testing.T) {
	t.Parallel()
	for _, tokenizer := range []job.Tokenizer{job.Unicode, job.Chinese} {
		rules := compile(t, options{Tokenizer: tokenizer})
		for text, want := range map[string]string{
			"We'll We’ll We‘ll Weʼll We´ll We＇ll ‘so’":                               "We'll|We'll|We'll|We'll|We'll|We'll|so",
			"win\u00addow window\u200e \u2067window\u2069 win\u2060dow win\ufeffdow": "window|window|window|window|window",
			"win\u200cdow win\u200d\u200ddow wind\ufe0fow window\U000e0041 a\u200d😀": "window|window|window|window|a",
			"e\u00ad\u0301 one\u200btwo":                                             "é|one|two",
			"viens\u202f? viens\u00a0! «\u202fviens\u2007» 10\u202f000":              "viens|viens|viens|10|000",
			"_very_ very __very__ ＿very‿ snake_case _snake__case_ ___":               "very|very|very|very|snake_case|snake__case",
			"ﬁnal oﬃce ĳs ǆem ſo ２０１２ ３．１４ Ｇｏ ｶﾞｽ µm":                                "final|office|ijs|džem|so|2012|3.14|Go|ガス|μm",
			"ﻻ ﺳﻼﻡ سـلام צה״ל צה\"ל":                                                 "لا|سلام|سلام|צה\"ל|צה\"ל",
			"⼈ 葛\U000e0100 \U0002ebf0 \U000323b0 \U0003d000 \U00016ea0":              "人|葛|\U0002ebf0|\U000323b0|\U0003d000|\U00016ea0",
			// These differences are real.
			"x2 x² Ⅳ IV œuf oeuf ß ss ℝ Hawaiʻi":                       "x2|x|Ⅳ|IV|œuf|oeuf|ß|ss|ℝ|Hawaiʻi",
			"می\u200cروم می\u200c\u200cروم\u200c क्\u200dष അവന്\u200d": "می\u200cروم|می\u200cروم|क्\u200dष|അവന്\u200d",
		} {
			mustEqual(t, wordsOf(t, rules, text), strings.Split(want, "|"))
			mustEqual(t, wordsOf(t, rules, text, 1), strings.Split(want, "|"))
		}
	}
}

func TestHadoopsTokenizersKeepTheSpelling(t *testing.T) {
	rules := compile(t, options{Tokenizer: job.Whitespace, Lowercase: true, StopWords: []byte("we'll\nwindow\nfinal\n")})
	mustEqual(t, wordsOf(t, rules, "We’ll win\u00addow _ﬁnal_ \U0002ebf0 \U00016ea0"), strings.Split("we’ll|win\u00addow|_ﬁnal_|\U0002ebf0|\U00016ebb", "|"))
}

func TestStopWordsAreSpelledAsTheTextIs(t *testing.T) {
	for _, list := range []string{"we'll\nfinal\nvery\n", "We’ll\nﬁ\u00adnal\n_very_\n"} {
		rules := compile(t, options{Tokenizer: job.Unicode, Lowercase: true, StopWords: []byte(list)})
		mustEqual(t, wordsOf(t, rules, "We'll We’ll ﬁnal final _very_ very well"), []string{"well"})
	}
}

// The scanners cut the text before such a character is replaced, so it must not change a boundary.
func TestACharacterThatGrowsIsStillOneWord(t *testing.T) {
	rules, table := compile(t, options{Tokenizer: job.Unicode}), chars.Load()
	for r := range rune(unicode.MaxRune + 1) {
		if !table.IsReplaced(r) || len(chars.Replacement(r)) <= len(string(r)) {
			continue
		}
		if needsOnlyNFC([]byte(string(r))) {
			t.Errorf("%U would never be replaced", r)
		}
		mustEqual(t, wordsOf(t, rules, "a"+string(r)+"a"), wordsOf(t, rules, "a"+chars.Replacement(r)+"a"))
	}
}

func TestAUserDictionary(t *testing.T) {
	t.Parallel()
	dictionary, err := readDictionary("Blue Mill认证 2000\n北京大学 0\nＫ８ｓ集群\n清华大学 0\n", "Café认证\n清华大学 5\n")
	if err != nil {
		t.Fatal(err)
	}
	rules := compile(t, options{Tokenizer: job.Chinese, Dictionary: dictionary})
	for text, want := range map[string]string{
		"通过 Blue Mill认证 了，Blue\u00a0Mill认证": "通过|Blue Mill认证|了|Blue Mill认证",
		"Blue Mill Blue\nMill认证":            "Blue|Mill|Blue|Mill|认证",
		"北京大学和清华大学":                         "北京|大学|和|清华大学",
		"K8s集群、Cafe\u0301认证、Ｔ恤、喜\u00ad欢":    "K8s集群|Café认证|T恤|喜欢",
	} {
		mustEqual(t, wordsOf(t, rules, text), strings.Split(want, "|"))
	}
	texts := textsOf("Blue", " ", " ", "Mill", "认证", "北京", "大学", "\u00ad", "，", "\n", "Ｋ8s", "集群", "\u0301")
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		mustEqual(t, wordsOf(t, rules, text, blockSizes.Draw(t, "sizes")...), wordsOf(t, rules, text))
	})
}
