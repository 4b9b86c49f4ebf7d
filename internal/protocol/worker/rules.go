package worker

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"weak"

	"github.com/wordmill/wordmill/internal/counting/combine"
	"github.com/wordmill/wordmill/internal/counting/mapper"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

// minTableMemory is the smallest table that is of use. With less, a map task would only spill.
const minTableMemory = 4 << 20

// loadRules returns the job's rules, and how much of the task's memory is left beside them and the reader.
// Tasks share the rules, but each one counts their full size, because it may be the only task.
func (a *attempt) loadRules(ctx context.Context, memory, forReader int64) (rules *words.Rules, left int64, err error) {
	if left = memory - forReader; a.spec.Counting.Mapper != "" {
		left -= mapper.Memory
	}
	if a.spec.Grouped() {
		left -= combine.GrouperMemory
	}
	work := "counting with this job's settings and lists of words"
	if a.spec.Counting.Overlap != "" {
		work = "looking for all the items of this benchmark"
	}
	// The lists are needed only while they are compiled, which is before the reader and the table take their memory.
	check := func(forRules, forLists int64) error {
		if short := max(forRules+minTableMemory-left, forRules+forLists-memory); short > 0 {
			return tooSmallError{work, memory, memory + short}
		}
		return nil
	}
	if rules = sharedRules.find(a.spec.Counting); rules == nil {
		if rules, err = a.compileRules(ctx, check); err != nil {
			return nil, 0, err
		}
	}
	return rules, left - rules.Memory, check(rules.Memory, 0)
}

// compileRules fetches the lists of words that the job names, and compiles them. It asks check before it takes memory for either step.
func (a *attempt) compileRules(ctx context.Context, check func(forRules, forLists int64) error) (_ *words.Rules, err error) {
	var size int64
	sizes := map[string]int64{}
	for _, digest := range slices.DeleteFunc(a.spec.Counting.Attachments(), func(digest string) bool { return digest == "" }) {
		object, err := a.system.Store.Stat(ctx, a.spec.Attachment(digest))
		if err != nil {
			return nil, err
		}
		sizes[digest], size = min(object.Size, words.MaxPhrasesSize), size+object.Size
	}
	// Rules are at least as large as their lists.
	if err := check(size, size); err != nil {
		return nil, err
	}

	settings := words.Settings{Counting: a.spec.Counting, Lists: words.Lists{}}
	defer settings.Lists.Free()
	for digest, size := range sizes {
		if settings.Lists[digest], err = a.readAttachment(ctx, digest, size); err != nil {
			return nil, err
		}
	}
	if err := check(settings.Memory(), size); err != nil {
		return nil, err
	}
	return sharedRules.compile(settings)
}

func (a *attempt) readAttachment(ctx context.Context, digest string, size int64) ([]byte, error) {
	at, data := a.spec.Attachment(digest), make([]byte, size)
	body, err := a.system.Store.Open(ctx, at, "", 0, size)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if _, err := io.ReadFull(body, data); err != nil {
		return nil, err
	}
	if words.Digest(data) != digest {
		return nil, fmt.Errorf("%s is damaged: it does not match its checksum", at)
	}
	return data, nil
}

// rulesCache lets tasks that count alike share one dictionary and one set of
// stop words. The garbage collector frees them once no task uses them.
type rulesCache struct {
	mutex sync.Mutex
	rules map[job.Counting]weak.Pointer[words.Rules]
}

var sharedRules = rulesCache{rules: map[job.Counting]weak.Pointer[words.Rules]{}}

// find returns nil unless some task has compiled these rules already.
func (c *rulesCache) find(key job.Counting) *words.Rules {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.rules[key].Value()
}

func (c *rulesCache) compile(settings words.Settings) (*words.Rules, error) {
	key := settings.Counting
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if rules := c.rules[key].Value(); rules != nil {
		return rules, nil
	}
	maps.DeleteFunc(c.rules, func(_ job.Counting, rules weak.Pointer[words.Rules]) bool { return rules.Value() == nil })
	rules, err := words.Compile(settings)
	c.rules[key] = weak.Make(rules)
	return rules, err
}
