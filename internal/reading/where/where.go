// Package where parses the conditions of --where, and tests values against them.
//
// All values are text, whatever their format. A condition whose own value is written as a JSON number compares them as numbers.
package where

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

var (
	syntax     = regexp.MustCompile(`(?s)^\s*(.*?)\s*(!=|<=|>=|==|=|<|>)\s*(.*?)\s*$`)
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?$`)
	// shortDecimal is a number such as .5, which JSON lacks.
	shortDecimal = regexp.MustCompile(`^-?\.[0-9]+$`)
	quoted       = regexp.MustCompile(`^("[^"]*"|'[^']*')$`)
	// moreSyntax is a sign of a mistyped operator, a list or another condition. As a part of the value, it would match no record.
	moreSyntax = regexp.MustCompile(`^[=!'"]|[<>,|]|!=|&&|\s(or|OR)\s|\s[\w.]+\s*=`)
)

// Parse reads a condition such as lang=en or score>=0.5.
func Parse(text string) (job.Condition, error) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		return job.Condition{}, fmt.Errorf("--where %.60q is no condition: write one such as lang=en or 'score>=3', in quotes if it has < or >", text)
	}
	c := job.Condition{Field: parts[1], Operator: strings.Replace(parts[2], "==", "=", 1), Value: parts[3]}
	switch {
	case quoted.MatchString(c.Value):
		c.Value, c.IsText = c.Value[1:len(c.Value)-1], true
	case moreSyntax.MatchString(c.Value):
		return c, fmt.Errorf("--where %.60q must have one of =, !=, <, <=, > and >=, and one value. For several conditions that must all hold, repeat the flag. "+
			"If %.40s is one value, put it in quotes of its own", text, c.Value)
	case shortDecimal.MatchString(c.Value):
		c.Value = strings.Replace(c.Value, ".", "0.", 1)
	}
	return c, nil
}

// Check says what is wrong with a condition, if anything.
func Check(c job.Condition) error {
	switch t := NewTest(c); {
	case c.Field == "" || c.Value == "" && !c.IsText:
		return fmt.Errorf("--where %.60q lacks its field or its value", Spell(c))
	case !slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, c.Operator):
		return fmt.Errorf("--where has the unknown operator %.10q", c.Operator)
	case t.orders() && !t.isNumber:
		return fmt.Errorf("--where %.60q needs a number after %s", Spell(c), c.Operator)
	}
	return nil
}

// Spell writes a condition as it could be typed.
func Spell(c job.Condition) string {
	if c.IsText {
		return c.Field + c.Operator + `"` + c.Value + `"`
	}
	return c.Field + c.Operator + c.Value
}

// Test is a condition that is ready for use.
type Test struct {
	job.Condition
	isNumber, isBoolean bool
	number              float64
}

// NewTest prepares a condition.
func NewTest(c job.Condition) Test {
	t := Test{Condition: c}
	if !c.IsText {
		t.isNumber, t.isBoolean = jsonNumber.MatchString(c.Value), strings.EqualFold(c.Value, "true") || strings.EqualFold(c.Value, "false")
		t.number, _ = strconv.ParseFloat(c.Value, 64)
	}
	return t
}

func (t *Test) orders() bool { return t.Operator != "=" && t.Operator != "!=" }

// ErrNotANumber is for a value that is compared by size, and has none.
var ErrNotANumber = errors.New("is not a number")

// Holds takes all the values of a field: none if it is absent or null, and several if it is a list.
// Any one of them can meet the condition, except that != holds exactly where = does not.
func (t *Test) Holds(values ...[]byte) (_ bool, err error) {
	for _, value := range values {
		order, ordered := t.compare(value)
		switch {
		case ordered && t.meets(order):
			return t.Operator != "!=", nil
		case !ordered && t.orders() && !isMissing(value):
			err = fmt.Errorf(`--where %s compares by size, but %.40q %w: to leave such records out, add --where '%s!="%.40s"'`, Spell(t.Condition), value, ErrNotANumber, t.Field, value)
		}
	}
	return t.Operator == "!=", err
}

func isMissing(value []byte) bool {
	value = bytes.TrimSpace(value)
	return len(value) == 0 || bytes.EqualFold(value, []byte("NaN"))
}

// meets takes != for =.
func (t *Test) meets(order int) bool {
	return order == 0 && strings.HasSuffix(t.Operator, "=") || order < 0 && t.Operator[0] == '<' || order > 0 && t.Operator[0] == '>'
}

// compare says whether a value is below the condition's, equal to it or above it.
func (t *Test) compare(value []byte) (order int, ordered bool) {
	switch {
	case string(value) == t.Value, t.isBoolean && strings.EqualFold(string(value), t.Value):
		return 0, true
	case !t.isNumber:
		return strings.Compare(string(value), t.Value), true
	}
	value = bytes.TrimSpace(value)
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || math.IsNaN(number) || bytes.ContainsAny(value, "xX_") {
		return 0, false
	}
	if number != t.number {
		return cmp.Compare(number, t.number), true
	}
	// Long numbers, such as IDs, can differ although they round to the same float.
	const longest = 400
	own, _ := new(big.Rat).SetString(t.Value)
	if other, ok := new(big.Rat).SetString(string(value[:min(len(value), longest)])); ok {
		return other.Cmp(own), true
	}
	return 0, true
}

// Bounds is what a file says about the values of a field in some records.
type Bounds struct {
	Least, Greatest []byte
	// OfNumbers says that the two are in the order of numbers, and OfText that they are in that of bytes.
	OfNumbers, OfText bool
	// Complete says that no record lacks a value.
	Complete bool
}

// MayHold is false only if none of the records can meet the condition, or cause an error.
func (t *Test) MayHold(b Bounds) bool {
	if bytes.Equal(b.Least, b.Greatest) {
		holds, err := t.Holds(b.Least)
		return holds || err != nil || t.Operator == "!=" && !b.Complete
	}
	low, hasLow := t.compare(b.Least)
	high, hasHigh := t.compare(b.Greatest)
	if inOrder := t.isNumber && b.OfNumbers || !t.isNumber && !t.isBoolean && b.OfText; !inOrder || !hasLow || !hasHigh || t.Operator == "!=" {
		return true
	}
	return t.meets(low) || t.meets(high) || low < 0 && high > 0
}

// FoldersAllow reports whether the partition folders above a file meet all the conditions on their fields.
func FoldersAllow(conditions []job.Condition, file job.File) bool {
	return !slices.ContainsFunc(conditions, func(c job.Condition) bool {
		value, found := file.PartitionValue(c.Field)
		if !found {
			return false
		}
		test := NewTest(c)
		holds, err := test.Holds([]byte(value))
		return !holds && err == nil // The task reports the error.
	})
}
