// Package report draws a job's result: a word cloud, a table of the most frequent
// words, and the curves of the vocabulary.
//
// Write makes a page that stands alone, and File puts it on disk. The dashboard shows the
// same views, through Templates, Assets and NewResult. All drawing is done here, with
// html/template. The one script only hides and shows what is already on the page.
package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// Assets holds the styles and the script of the views, in the folder "assets".
//
//go:embed assets
var Assets embed.FS

//go:embed pages
var pages embed.FS

// Templates returns a new set of templates, to which the caller may add its own. Its
// template "result" draws a Result, and "settings" draws the settings of a job.Status as the rows of a list.
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(pages, "pages/*.html"))
}

type page struct {
	job.Status
	Result Result
	// Policy lets the page run its own style and script, and load nothing.
	Policy string
	Style  template.CSS
	Script template.JS
}

// Write writes the report of a job that has succeeded. The profile is nil if the job has none.
func Write(w io.Writer, status job.Status, p *profile.Profile) error {
	switch {
	case !status.State.Ended():
		return fmt.Errorf("job %s has no result yet, because it is %s: wait for it with jobctl wait", status.Spec.ID, status.State)
	case status.State != job.Succeeded:
		return fmt.Errorf("job %s has no result to report, because its state is %s: %s", status.Spec.ID, status.State, status.Error)
	}
	style, script := asset("theme.css")+asset("result.css")+asset("report.css"), asset("result.js")
	return Templates().ExecuteTemplate(w, "report.html", page{
		Status: status, Result: NewResult(status, p), Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src %s; script-src %s", digest(style), digest(script)),
	})
}

func asset(name string) string {
	content, err := fs.ReadFile(Assets, "assets/"+name)
	if err != nil {
		panic(err) // The assets are compiled in.
	}
	return string(content)
}

// digest names an inline style or script as a content policy does.
func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
