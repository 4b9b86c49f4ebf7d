//go:build unix

package e2e

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAViewerCanMakeTheSameReportAsSubmit(t *testing.T) {
	t.Parallel()
	_, c, viewer := newGuardedCluster(t)
	c.start("jobctl", "init").Succeed()
	dir := t.TempDir()
	first, second := filepath.Join(dir, "submit.html"), filepath.Join(dir, "jobctl.html")
	in := c.put("in", testenv.Files{"a": testenv.Prose(1, 50_000)})
	c.submit("--detach", "--key=k", "--reducers=3", in, c.s3("out")).Succeed()
	cancelled := strings.TrimSpace(c.submit("--detach", in, c.s3("other")).Succeed())
	c.start("jobctl", "cancel", cancelled).Succeed()
	viewer.start("jobctl", "report", "k", second).Fail(1, "no result yet")
	viewer.start("jobctl", "report", cancelled, second).Fail(1, "cancelled")

	// The flag is no part of what a key stands for, so this submit joins the first job.
	asWorker := c.with("WORDMILL_NATS_URL=" + strings.Replace(c.natsURL, "nats://", "nats://worker:"+secret+"@", 1))
	asWorker.withWorkers()
	c.submit("--key=k", "--reducers=3", "--report", first, in, c.s3("out")).Succeed()
	viewer.start("jobctl", "report", "k", second).Succeed()
	pages := testenv.ReadFiles(t, dir)
	if len(pages) != 2 || pages["submit.html"] != pages["jobctl.html"] || !strings.Contains(pages["jobctl.html"], "To cover 99%") {
		t.Errorf("the %d files differ, or have no coverage", len(pages))
	}
}

func TestAJobOutlivesTheHistoryThatHoldsItsProfile(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.start("mapworker").Await("worker ready")
	c.start("reduceworker").Await("worker ready")
	history, err := c.jetStream().Stream(t.Context(), queue.HistoryStream)
	must(t, err)
	config := history.CachedInfo().Config
	config.MaxMsgSize = 1
	_, err = c.jetStream().UpdateStream(t.Context(), config)
	must(t, err)

	path := filepath.Join(t.TempDir(), "report.html")
	wantText(t, c.pipe("be be", "--report", path, "-", "-").Succeed(), "be\t2\n")
	page, err := os.ReadFile(path)
	must(t, err)
	wantShown(t, string(page), "<bdi>be</bdi>", "NATS holds no profile")
}

// overlapsScript lists the words of the visible cloud whose boxes overlap another's. A box is as wide as the browser has drawn the
// word in some font, and is one em high. getBBox would give the font's line height, which is mostly blank and differs among fonts.
const overlapsScript = `{
	const cloud = [...document.querySelectorAll(".cloud svg")].find(svg => svg.getClientRects().length);
	cloud.setAttribute("font-family", %q);
	const boxes = [...cloud.querySelectorAll("text")].map(text => {
		const letters = Array.from({length: text.getNumberOfChars()}, (_, i) => text.getExtentOfChar(i));
		const em = parseFloat(getComputedStyle(text).fontSize), baseline = text.y.baseVal[0].value;
		return {
			word: text.textContent, top: baseline - 0.8 * em, bottom: baseline + 0.2 * em,
			left: Math.min(...letters.map(l => l.x)), right: Math.max(...letters.map(l => l.x + l.width)),
		};
	});
	const overlap = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 1;
	boxes.filter(a => boxes.some(b => a !== b && overlap(a, b))).map(box => box.word)
}`

func TestAReportInABrowser(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	in := testenv.Files{
		"english": testenv.Prose(1, 20_000),
		"hostile": hostile + " </svg></script><img/src=x> ]]>",
		"scripts": strings.Repeat("北京 北京 北京 自然语言处理 می\u200cخواهم می\u200cخواهم שלום! नमस्ते https://example.org/a/rather/long/path/index.html ", 3),
	}.Write(t)
	dir := t.TempDir()
	path := filepath.Join(dir, "report.html")
	testenv.Start(t, testenv.Command(t, nil, "submit", "--name", hostile, "--by-file", "--report", path, in, filepath.Join(dir, "out"))).Succeed()
	b.do(chromedp.Navigate("file://" + path))
	const list = ".word-list:not([hidden]) "
	visibleRows := func() int {
		return evaluate[int](b, `[...document.querySelectorAll("tbody tr")].filter(row => row.checkVisibility()).length`)
	}
	choose := func(name string) {
		evaluate[bool](b, `{
			const chooser = document.getElementById("group");
			chooser.selectedIndex = [...chooser.options].findIndex(option => option.text.endsWith(%q));
			chooser.dispatchEvent(new Event("input", {bubbles: true}))
		}`, name)
	}
	wantText(t, b.text("h1"), hostileShown)
	b.inspect("report")
	if loaded := evaluate[int](b, `performance.getEntriesByType("resource").length`); loaded > 0 || b.count("img") > 0 {
		t.Errorf("the page loads %d resources, or a word has become markup", loaded)
	}

	for _, group := range []string{"All groups", "english", "hostile", "scripts"} {
		choose(group)
		for _, width := range []int64{narrowScreen, wideScreen} {
			b.dress(width, "light")
			for _, font := range []string{"monospace", "sans-serif"} {
				if words := evaluate[[]string](b, overlapsScript, font); len(words) > 0 {
					t.Errorf("in %s, %q overlap in %s at %d pixels", group, words, font, width)
				}
			}
		}
	}
	wantShown(t, b.text(list+"tbody"), `^1\s+北京\s+9\s+333,333\s+2\s+می\x{200c}خواهم\s+6\s+222,222`)
	b.inspect("report-group")

	choose("hostile")
	b.do(chromedp.SendKeys(chromedp.CSS(list+"input"), "ONERROR"))
	wantShown(t, b.text(list+"tbody"), `^\d\s+`+regexp.QuoteMeta(hostileShown)+`\s+1\s+\S+\s*$`)
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	must(t, err)
	b.press(list + ".save")
	var saved struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Words   []string `xml:"g>text"`
	}
	testenv.Eventually(t, "the cloud is saved as SVG", func() bool {
		drawing, err := os.ReadFile(filepath.Join(dir, "word-cloud.svg"))
		return err == nil && xml.Unmarshal(drawing, &saved) == nil
	})
	if !slices.Contains(saved.Words, "]]>") {
		t.Errorf("the saved cloud has %q", saved.Words)
	}

	b.do(chromedp.Reload())
	before := visibleRows()
	b.press(list + ".more")
	if after, all := visibleRows(), b.count(list+"tbody tr"); before != 20 || after != all || all <= before {
		t.Errorf("of %d rows, %d are shown at first and %d on request", all, before, after)
	}

	_, err = chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Media: "print", Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	must(t, err)
	wantText(t, fmt.Sprint(evaluate[[]any](b,
		`[getComputedStyle(document.body).backgroundColor, [...document.querySelectorAll("button, input")].some(e => e.checkVisibility())]`)),
		"[rgb(255, 255, 255) false]")
}
