package wordmill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/settings"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/reading/planner"
	"github.com/wordmill/wordmill/internal/reading/where"
	"github.com/wordmill/wordmill/internal/store"
)

const (
	defaultMapperTimeout = time.Minute
	// defaultOverlapNGram is the length in the rule of GPT-3.
	defaultOverlapNGram = 13
)

// request translates the job for the client, and checks it. Only what a job.Spec cannot express is checked here.
func (j Job) request(ctx context.Context) (r client.Request, err error) {
	r.Name, r.Key, r.Overwrite, r.Embedded = j.Name, j.Key, j.Overwrite, j.Cluster.NATS == ""
	r.Stdin, r.SplitSize = j.Reader, j.SplitSize
	if j.Timeout != 0 {
		r.Deadline = time.Now().Add(j.Timeout).UTC()
	}
	// A step may look at what the earlier ones have set.
	err = cmp.Or(j.setOut(&r), j.setInputs(&r), j.checkNames(), j.copySettings(&r.Spec), j.setReading(&r.Reading), j.setOverlap(&r.Counting), j.setCounting(&r.Counting), j.setWriting(&r.Spec))
	r.Filter.Include, r.Filter.Exclude = withSlashes(j.Include), withSlashes(j.Exclude)
	if err = cmp.Or(err, settings.CheckNew(r.Spec)); err != nil {
		return r, invalid(err)
	}
	if !r.Embedded && j.Cluster.Scratch == "" {
		return r, setup.Invalidf("--nats needs --scratch, such as s3://wordmill/scratch")
	}
	return r, j.readLists(ctx, &r)
}

func (j Job) setOut(r *client.Request) (err error) {
	switch {
	case j.Out == "" && j.Writer == nil:
		return errors.New("OUT is missing: give a local folder or s3://bucket/prefix")
	case j.Out != "" && j.Writer != nil:
		return errors.New("the result goes to one place: set either Job.Out or Job.Writer")
	case j.Out == "-":
		return errors.New(`Job.Out cannot be "-": set Job.Writer to os.Stdout`)
	case j.Out != "":
		r.Out, err = job.ParseLocation(j.Out)
	}
	return err
}

func (j Job) setInputs(r *client.Request) error {
	r.Inputs = slices.Clone(j.Inputs)
	switch named := slices.Contains(r.Inputs, planner.StandardInput); {
	case named && j.Reader == nil:
		return errors.New(`the input "-" stands for Job.Reader, which is nil`)
	case !named && j.Reader != nil:
		r.Inputs = append(r.Inputs, planner.StandardInput)
	case len(r.Inputs) == 0:
		return errors.New("there is nothing to count: set Job.Inputs or Job.Reader")
	}
	for _, typed := range r.Inputs {
		if _, err := job.ParseLocation(typed); err != nil {
			return err
		}
	}
	return nil
}

// withSlashes takes a backslash for a separator on Windows. Workers on any system then read the patterns alike.
func withSlashes(patterns []string) (slashed []string) {
	for _, pattern := range patterns {
		slashed = append(slashed, filepath.ToSlash(pattern))
	}
	return slashed
}

// checkNames refuses an empty name, which a spec would take for none.
func (j Job) checkNames() error {
	for flag, names := range map[string][]string{"field": j.Fields, "dictionary": j.Dictionary, "stopwords": j.Stopwords, "phrases": j.Phrases, "overlap-field": j.OverlapFields} {
		if slices.Contains(names, "") {
			return fmt.Errorf("--%s is empty", flag)
		}
	}
	return nil
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// copySettings copies each field of the job to the setting that has its name, if that can hold it.
// The other steps then deal only with the settings that are stored in another form.
func (j Job) copySettings(spec *job.Spec) error {
	for field, value := range reflect.ValueOf(j).Fields() {
		if value.CanInt() && value.Int() < 0 && field.Name != "Reducers" {
			return fmt.Errorf("--%s cannot be negative", cmp.Or(field.Tag.Get("name"), strings.ToLower(wordStart.ReplaceAllString(field.Name, "$1-$2"))))
		}
		for _, group := range []any{&spec.Filter, &spec.Reading, &spec.Counting, &spec.Writing} {
			if setting := reflect.ValueOf(group).Elem().FieldByName(field.Name); setting.IsValid() && value.CanConvert(setting.Type()) {
				setting.Set(value.Convert(setting.Type()))
			}
		}
	}
	return nil
}

func (j Job) setReading(r *job.Reading) error {
	r.OnInvalid = cmp.Or(r.OnInvalid, job.FailOnInvalid)
	if j.InputFormat == AutoInput {
		r.InputFormat = job.FormatByName
	}
	if len(j.Fields) > 0 {
		r.Field, r.MoreFields = j.Fields[0], slices.Clone(j.Fields[1:])
	}
	// An explicit utf-8 is stored too, because it turns off the check for UTF-16.
	if encoding, err := charset.ByLabel(j.Encoding); err == nil && j.Encoding != "" {
		r.Encoding = encoding.Name
	}
	for _, text := range j.Where {
		condition, err := where.Parse(text)
		if err != nil {
			return err
		}
		r.Where = append(r.Where, condition)
	}
	return nil
}

// setOverlap fills in the defaults of a search for overlap. Until the benchmark is read, its name stands in for its digest.
func (j Job) setOverlap(c *job.Counting) error {
	switch {
	case j.Overlap == "" && (j.KeepCase || j.OverlapLines || len(j.OverlapFields) > 0):
		return errors.New("--overlap-field, --overlap-lines and --keep-case need --overlap")
	case j.OverlapLines && len(j.OverlapFields) > 0:
		return errors.New("--overlap-lines and --overlap-field contradict each other: choose one")
	case j.KeepCase && j.Lowercase:
		return errors.New("--keep-case and --lowercase contradict each other: choose one")
	case j.Overlap == planner.StandardInput:
		return errors.New("--overlap cannot be standard input: save the benchmark as a file")
	case j.Overlap != "":
		c.NGram, c.Lowercase = cmp.Or(c.NGram, defaultOverlapNGram), c.Lowercase || !j.KeepCase && !c.Tokenizer.IsModel() && !j.namesModelFile()
	}
	return nil
}

// namesModelFile reports whether the tokenizer is a path. A misspelt name is not, so that it gets the list of names.
func (j Job) namesModelFile() bool { return strings.ContainsAny(string(j.Tokenizer), `./\`) }

func (j Job) setCounting(c *job.Counting) (err error) {
	// The settings are checked before any file is read. Until then, the names of the lists stand in for their digests.
	c.Dictionary, c.StopWords, c.Phrases = strings.Join(j.Dictionary, " "), strings.Join(j.Stopwords, " "), strings.Join(j.Phrases, " ")
	if j.namesModelFile() {
		c.Tokenizer, c.Vocabulary = job.ModelFile, string(j.Tokenizer)
	}
	if c.ShortestNGram == max(c.NGram, 1) {
		c.ShortestNGram = 0
	}
	if c.NGram == 1 {
		c.NGram = 0
	}
	switch {
	case c.Mapper != "":
		c.MapperTimeout = cmp.Or(c.MapperTimeout, defaultMapperTimeout)
	case c.Regex != "":
	case c.Phrases != "" && j.InputFormat != CountsInput, c.Overlap != "":
		c.Tokenizer = cmp.Or(c.Tokenizer, job.Unicode) // Punctuation must not hide a phrase.
	default:
		c.Tokenizer = cmp.Or(c.Tokenizer, job.Whitespace)
	}
	if c.NamesFiles() && slices.ContainsFunc(j.Inputs, isRelativePath) {
		c.WorkingDir, err = job.ParseLocation(".")
	}
	return err
}

func isRelativePath(typed string) bool {
	return !namesS3(typed) && !filepath.IsAbs(typed) && typed != planner.StandardInput
}

func (j Job) setWriting(spec *job.Spec) error {
	w := &spec.Writing
	w.Ranked = j.Top > 0 && j.Sort != ByWord || j.Sort == ByCount
	// Zero leaves the number of reducers to the planner. A ranking is one file however many there are.
	if j.Reducers == 0 && !w.Ranked || j.Reducers == AutoReducers && spec.Counting.Audit() != "" {
		spec.Reducers = 1
	} else if j.Reducers != AutoReducers {
		spec.Reducers = j.Reducers
	}
	if j.Format == TSV {
		w.Format = job.TSVLines
	}
	if j.Compress == Uncompressed {
		w.Compress = job.PlainParts
	} else if j.Compress == "" && j.Format == Parquet {
		w.Compress = job.SnappyParts
	}
	if j.Sort != "" && j.Sort != ByWord && j.Sort != ByCount {
		return fmt.Errorf("--sort %.40q is unknown: choose %s or %s", j.Sort, ByWord, ByCount)
	}
	return nil
}

// readLists reads the lists of words that travel with the job.
func (j Job) readLists(ctx context.Context, r *client.Request) error {
	read, err := words.ReadLists(r.Counting, words.ListFiles{
		Dictionary: j.Dictionary, StopWords: j.Stopwords, Phrases: j.Phrases, Tokenizer: string(j.Tokenizer), Memory: j.resources().ForTasks(),
		Lines: func(path string, takesCommas bool) iter.Seq2[[]byte, error] {
			return input.ListLines(ctx, path, takesCommas)
		},
	})
	r.Counting, r.Lists = read.Counting, read.Lists
	if err != nil || read.Phrases == "" {
		return err
	}
	// A phrase that could never be found is refused here, before any input is read.
	_, err = words.Compile(read)
	return invalid(err)
}

// readBenchmark reads the items that a job looks for, if it has any. They may be in a store, so this comes after the other lists.
func (j Job) readBenchmark(ctx context.Context, files store.Store, r *client.Request) error {
	if j.Overlap == "" {
		return nil
	}
	items, err := planner.Benchmark{Path: j.Overlap, Fields: j.OverlapFields, Lines: j.OverlapLines, Memory: j.resources().ForTasks(), SpillDir: j.SpillDir}.Read(ctx, files)
	if err != nil {
		return fmt.Errorf("--overlap: %w", err)
	}
	r.Counting.Overlap, r.Benchmark = r.Lists.Add(items), fmt.Sprintf("%.500s", strings.Join(append([]string{j.Overlap}, j.OverlapFields...), " --overlap-field "))
	return nil
}

// invalid makes an error, which may be nil, match ErrInvalid.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return setup.WithKind(err, ErrInvalid)
}
