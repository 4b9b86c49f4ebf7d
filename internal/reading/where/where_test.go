package where

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func mustTest(t *testing.T, text string) *Test {
	t.Helper()
	c, err := Parse(text)
	if err = errors.Join(err, Check(c)); err != nil {
		t.Fatal(err)
	}
	return new(NewTest(c))
}

func TestWhichValuesMeetACondition(t *testing.T) {
	for text, c := range map[string]struct{ meet, fail string }{
		"a=en":               {"en|de,en", "|EN|eng| en"},
		"a != en":            {"|de|de,fr", "en|de,en"},
		"a==x=y":             {"x=y", "x"},
		"a=1":                {"1|1.0|01|1e0| 1", "|2|one|0x1"},
		"a=01":               {"01", "1"},
		`a="1.10"`:           {"1.10", "1.1"},
		`a="x b=1"`:          {"x b=1", "x"},
		"a=Arts and Crafts":  {"Arts and Crafts", "Arts"},
		"a=true":             {"true|True|TRUE", "1|false"},
		"a>.5":               {"0.6|1e3|0,1|Infinity", "|0.5|0.50|-3|NaN"},
		"a<=-2":              {"-2|-2.5", "|-1"},
		"a=9007199254740993": {"9007199254740993|9007199254740993.0", "9007199254740992"},
		"a>9007199254740992": {"9007199254740993", "9007199254740992.0"},
	} {
		for want, cases := range map[bool]string{true: c.meet, false: c.fail} {
			for list := range strings.SplitSeq(cases, "|") {
				var values [][]byte
				for value := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
					values = append(values, []byte(value))
				}
				if got, err := mustTest(t, text).Holds(values...); got != want || err != nil {
					t.Errorf("%s is %v for %q (%v)", text, got, values, err)
				}
			}
		}
	}
	if _, err := mustTest(t, "a<3").Holds([]byte("1,5")); !errors.Is(err, ErrNotANumber) || !strings.HasSuffix(err.Error(), `'a!="1,5"'`) {
		t.Errorf("got %v", err)
	}
}

func TestBadConditionsAreRefused(t *testing.T) {
	for _, text := range []string{"", "score", "=en", "lang=", "a<b", "a<>1", "a>'1'", "day>2026-01-01", "a=1 and b=2", "a=1,b=2", "a=x&&b>1",
		"a=>3", "a=<3", "a=!x", "a===1", "a=x,y", "a!=x|y", "a!=x or y", "a!=x;a!=y", "a=x b=1", `a="x" and b>3`, `a="x" or a="y"`, `a="x`} {
		if c, err := Parse(text); err == nil && Check(c) == nil {
			t.Errorf("%q was taken for %+v", text, c)
		}
	}
}

func TestBoundsNeverRuleOutAMatch(t *testing.T) {
	random, ruledOut := rand.New(rand.NewPCG(1, 0)), 0
	for range 20_000 {
		test := mustTest(t, "a"+[]string{"=", "!=", "<", "<=", ">", ">=", "=0"}[random.IntN(7)]+strconv.Itoa(random.IntN(13)))
		b := Bounds{OfNumbers: random.IntN(2) == 0, Complete: random.IntN(2) == 0}
		holds, _ := test.Holds()
		holds = holds && !b.Complete
		var values []string
		for range 1 + random.IntN(3) {
			value := strconv.Itoa(random.IntN(13))
			if !b.OfNumbers && random.IntN(2) == 0 {
				value = "0" + value
			}
			meets, _ := test.Holds([]byte(value))
			values, holds = append(values, value), holds || meets
		}
		if b.OfText = !b.OfNumbers; b.OfText {
			slices.Sort(values)
		} else {
			slices.SortFunc(values, func(a, b string) int {
				return strings.Compare(strings.Repeat("~", len(a))+a, strings.Repeat("~", len(b))+b)
			})
		}
		if b.Least, b.Greatest = []byte(values[0]), []byte(values[len(values)-1]); !test.MayHold(b) {
			if ruledOut++; holds {
				t.Fatalf("%s is ruled out for %q", Spell(test.Condition), values)
			}
		}
	}
	if ruledOut < 4000 {
		t.Errorf("only %d were ruled out", ruledOut)
	}
}
