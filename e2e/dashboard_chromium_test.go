//go:build unix

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/wordmill/wordmill/internal/testenv"
)

// tab is a page in headless Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab starts a browser that can reach nothing but 127.0.0.1. The test fails
// if a page throws, or tries what its content policy forbids.
func openTab(t *testing.T) *tab {
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		testenv.Skip(t, "the dashboard's tests in a browser need chromium on PATH")
	}
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:],
		[]chromedp.ExecAllocatorOption{
			chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("disable-background-networking", true),
			chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
			chromedp.Env("FONTCONFIG_FILE="+fontConfig(t), "TZ=UTC", "LANGUAGE=en_US"),
		})...)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	messages, heardAll := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heardAll)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the browser says: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		stopBrowser()
		stopAllocator()
		<-heardAll
	})
	b := &tab{t, ctx}
	b.dress(wideScreen, "light")
	return b
}

// fontConfig gives the browser the Go fonts in place of the machine's, so that a page is laid out alike everywhere.
func fontConfig(t *testing.T) string {
	fonts := testenv.Files{"regular.ttf": string(goregular.TTF), "bold.ttf": string(gobold.TTF), "mono.ttf": string(gomono.TTF)}.Write(t)
	config := fmt.Sprintf(`<fontconfig>
		<dir>%s</dir> <cachedir>%[1]s/cache</cachedir>
		<alias><family>monospace</family><prefer><family>Go Mono</family></prefer></alias>
		<alias><family>sans-serif</family><prefer><family>Go</family></prefer></alias>
	</fontconfig>`, fonts)
	return filepath.Join(testenv.Files{"fonts.conf": config}.Write(t), "fonts.conf")
}

// inOneTab runs subtests one after another, since a browser is slow to start.
func inOneTab(t *testing.T, tests map[string]func(*testing.T, *tab)) {
	browser := openTab(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, &tab{t, browser.ctx}) })
	}
}

const wideScreen, narrowScreen = 1200, 360

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.WaitTimeout)
	defer cancel()
	must(b.t, chromedp.Do(ctx, actions...))
}

func (b *tab) dress(width int64, scheme string) {
	b.do(chromedp.EmulateViewport(width, 600))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	must(b.t, err)
}

func evaluate[T any](b *tab, script string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(script, args...)))
	must(b.t, err)
	return value
}

func (b *tab) text(selector string) string {
	return evaluate[string](b, `document.querySelector(%q).innerText`, selector)
}

func (b *tab) count(selector string) int {
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

// await waits, with no reload, until something that is visible matches a pattern.
func (b *tab) await(selector, pattern string) {
	b.t.Helper()
	script := fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && new RegExp(%q, "s").test(e.innerText ?? e.textContent))`,
		selector, pattern)
	testenv.Eventually(b.t, selector+" shows "+pattern, func() bool {
		shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script)) // fails between two pages
		return err == nil && shown
	})
}

// press gives an element the focus, and presses Enter.
func (b *tab) press(selector string) {
	b.t.Helper()
	evaluate[bool](b, `document.querySelector(%q).focus(), true`, selector)
	b.do(chromedp.KeyEvent(kb.Enter))
}

func (b *tab) wantFocusOn(selector string) {
	b.t.Helper()
	if !evaluate[bool](b, `document.activeElement.matches(%q)`, selector) {
		b.t.Errorf("the focus is on %.200s, want it on %s", evaluate[string](b, `document.activeElement.outerHTML`), selector)
	}
}

// wantWhole checks that no element that matches a selector is hidden or cut short.
func (b *tab) wantWhole(selector string) {
	b.t.Helper()
	if cut := evaluate[int](b, `[...document.querySelectorAll(%q)].filter(e => !e.checkVisibility() || e.scrollWidth > e.clientWidth).length`, selector); cut > 0 || b.count(selector) == 0 {
		b.t.Errorf("%d of the %d elements %s cannot be read whole", cut, b.count(selector), selector)
	}
}

// checkAccessibility runs axe-core on the page, with all the rules that it has by default.
func (b *tab) checkAccessibility(t *testing.T) {
	axe, err := os.ReadFile(filepath.Join(testenv.ModuleRoot(t), ".tools", "axe", "node_modules", "axe-core", "axe.min.js"))
	if errors.Is(err, fs.ErrNotExist) {
		testenv.Skip(t, "the accessibility of the pages is checked with axe-core, which make axe installs if npm is on PATH")
	}
	must(t, err)
	if !evaluate[bool](b, `"axe" in window`) {
		evaluate[bool](b, "%s\n;true", axe)
	}
	// Without preload, axe would fetch the style sheets again, which the content policy of a report forbids.
	violations, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](`axe.run({preload: false, resultTypes: ["violations"]}).then(results =>
		results.violations.map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`, chromedp.EvalAwaitPromise))
	must(t, err)
	for _, violation := range violations {
		t.Error(violation)
	}
}

// inspect checks that the page fits a wide and a narrow screen, is accessible, and is dark when
// asked. It saves screenshots in the folder that WORDMILL_TEST_SCREENSHOTS names.
func (b *tab) inspect(name string) {
	b.t.Helper()
	backgrounds := map[string]bool{}
	for _, look := range []struct {
		width  int64
		scheme string
	}{{narrowScreen, "dark"}, {wideScreen, "light"}} {
		b.dress(look.width, look.scheme)
		if width := evaluate[int64](b, `document.documentElement.scrollWidth`); width > look.width {
			b.t.Errorf("%s is %d pixels wide on a screen of %d", name, width, look.width)
		}
		b.t.Run("axe on "+name+" in "+look.scheme, b.checkAccessibility)
		backgrounds[evaluate[string](b, `getComputedStyle(document.body).backgroundColor`)] = true
		if folder := os.Getenv("WORDMILL_TEST_SCREENSHOTS"); folder != "" {
			const lossless = 100
			image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(lossless))
			must(b.t, err)
			must(b.t, os.WriteFile(filepath.Join(folder, name+"-"+look.scheme+".png"), image, 0o666))
		}
	}
	if len(backgrounds) != 2 {
		b.t.Errorf("%s has the same background in light and dark", name)
	}
	if foreign := evaluate[[]string](b,
		`performance.getEntriesByType("resource").map(r => r.name).filter(url => !url.startsWith(location.origin))`); len(foreign) > 0 {
		b.t.Errorf("%s loads %q", name, foreign)
	}
}
