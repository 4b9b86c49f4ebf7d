// Package web serves the dashboard: read-only pages of what a monitor sees.
//
// Pages are whole HTML from html/template, charts included, and work with no
// script. A script fetches its page again and patches in what changed, so users' text meets
// markup in one place only, where it is escaped. Package report draws the result of a job.
package web

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/report"
	"github.com/wordmill/wordmill/internal/queue"
)

// contentPolicy lets a page load nothing from elsewhere, and run nothing inline.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// patience is how long a page waits for NATS before it says that there is an outage.
const patience = time.Second

var errAway = errors.New("there is no connection")

//go:embed assets pages
var files embed.FS

// Config holds a dashboard's settings.
type Config struct {
	// Hosts are the names to answer to besides loopback's and the listener's own address.
	Hosts []string
	// Outage says why NATS does not answer, or "" if that is not known.
	Outage func() string
}

// Dashboard is an http.Handler. Until it has a monitor, its pages say that they are waiting for NATS.
type Dashboard struct {
	config    Config
	routes    *http.ServeMux
	templates *template.Template
	monitor   atomic.Pointer[monitor.Monitor]
}

// New makes a dashboard.
func New(config Config) *Dashboard {
	d := &Dashboard{config: config, routes: http.NewServeMux()}
	d.templates = template.Must(report.Templates().Funcs(template.FuncMap{"firstLine": firstLine, "shorten": printable.Shorten}).ParseFS(files, "pages/*.html"))
	d.routes.HandleFunc("GET /{$}", d.serve(overviewPage))
	d.routes.HandleFunc("GET /jobs/{id...}", d.serve(jobPage))
	for _, assets := range []fs.FS{files, report.Assets} {
		names, _ := fs.Glob(assets, "assets/*") // The pattern is valid.
		for _, name := range names {
			d.routes.Handle("GET /"+name, http.FileServerFS(assets))
		}
	}
	d.routes.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		d.render(w, http.StatusNotFound, page{template: "unknown.html", Title: "No such page", Settled: true})
	})
	d.routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	d.routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if m := d.monitor.Load(); m == nil || !m.Connected() {
			http.Error(w, "waiting for NATS", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return d
}

// firstLine leaves out the lines that a message quotes, such as a traceback.
func firstLine(message string) string {
	line, _, _ := strings.Cut(message, job.QuotedLine)
	return line
}

// Show gives the dashboard its monitor.
func (d *Dashboard) Show(m *monitor.Monitor) { d.monitor.Store(m) }

func (d *Dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	if !answersTo(r, d.config.Hosts) {
		http.Error(w, "The dashboard does not answer to this host name. If it should, start it with --allow-host.", http.StatusForbidden)
		return
	}
	d.routes.ServeHTTP(w, r)
}

// page is a template, by name, and what fills it in.
type page struct {
	template string
	Title    string
	// Notice says why there is no Body.
	Notice string
	// Settled says that the page is unlikely to change, and can be fetched less often.
	Settled bool
	Body    any
}

type pageFunc func(context.Context, *monitor.Monitor, *http.Request) (page, error)

func (d *Dashboard) serve(build pageFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		p, err := d.look(r, build)
		switch {
		case errors.Is(err, queue.ErrNoJob):
			status, p = http.StatusNotFound, page{template: "missing.html", Title: "No such job", Body: r.PathValue("id")}
		case err != nil:
			status, p = http.StatusServiceUnavailable, page{template: "away.html", Title: "Waiting for NATS", Notice: err.Error()}
		}
		d.render(w, status, p)
	}
}

func (d *Dashboard) render(w http.ResponseWriter, status int, p page) {
	var html bytes.Buffer
	if err := d.templates.ExecuteTemplate(&html, p.template, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}

// look builds a page. It sets a deadline, because the queue would wait for as long as an outage lasts.
func (d *Dashboard) look(r *http.Request, build pageFunc) (page, error) {
	m := d.monitor.Load()
	if m == nil {
		return page{}, d.outage()
	}
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(patience):
			}
			if !m.Connected() || d.config.Outage() != "" {
				cancel(d.outage())
				m.Reset()
			}
		}
	}()
	p, err := build(ctx, m, r)
	if err != nil && !m.Connected() {
		err = d.outage()
	}
	return p, err
}

func (d *Dashboard) outage() error {
	if cause := d.config.Outage(); cause != "" {
		return errors.New(cause)
	}
	return errAway
}
