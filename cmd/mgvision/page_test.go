package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mgvision/mgvision/internal/watch/cameratest"
)

// browser is a headless Chromium with one page, on which nothing may throw or break the security policy.
type browser struct {
	*testing.T
	ctx context.Context
}

func openBrowser(t *testing.T, url string, width int64) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	ctx, closePage := chromedp.NewContext(allocator)
	t.Cleanup(closePage)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate(url))
	b.holds(`window.faults = [], ["error", "unhandledrejection", "securitypolicyviolation"].map((kind) => addEventListener(kind, (e) => faults.push(kind + e.message + e.reason)))`)
	t.Cleanup(func() {
		if text, err := chromedp.Run(ctx, chromedp.Evaluate[string](`document.body.innerText`)); t.Failed() && err == nil {
			t.Logf("the page shows %q", text)
		}
		if faults, err := chromedp.Run(ctx, chromedp.Evaluate[string](`faults.join()`)); err != nil || faults != "" {
			t.Errorf("the page had the faults %s, %v", faults, err)
		}
	})
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, steps...))
}

// holds waits until an expression is true, in which $ finds an element.
func (b browser) holds(expression string) {
	b.Helper()
	cameratest.Eventually(b, expression, func() bool {
		is, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`(($) => Boolean((%s)))((s) => document.querySelector(s))`, expression)))
		return err == nil && is
	})
}

func (b browser) shows(text string) {
	b.Helper()
	b.holds(fmt.Sprintf(`document.body.innerText.includes(%q) && document.documentElement.scrollWidth <= innerWidth`, text))
}

// at returns where a fraction of an element is on the screen.
func (b browser) at(selector string, x, y float64) []float64 {
	b.Helper()
	b.holds(fmt.Sprintf(`$(%q).scrollIntoView({block: "nearest"}), $(%[1]q).getClientRects().length`, selector))
	place, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(
		`((r) => [r.x + %g * r.width, r.y + %g * r.height])(document.querySelector(%q).getBoundingClientRect())`, x, y, selector)))
	must(b, err)
	return place
}

func (b browser) drag(from, to []float64) {
	b.Helper()
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, from[0], from[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, to[0], to[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, to[0], to[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (b browser) click(selector string) {
	b.Helper()
	middle := b.at(selector, 0.5, 0.5)
	b.drag(middle, middle)
}

func (b browser) keys(selector, keys string) {
	b.Helper()
	b.holds(fmt.Sprintf(`$(%q).focus(), document.activeElement === $(%[1]q)`, selector))
	b.do(chromedp.KeyEvent(keys))
}

func TestThePageDrawsAZoneAndPlaysItsVisit(t *testing.T) {
	t.Parallel()
	const name = `<img src=x> & "é"/#`
	camera, dir := cameratest.New(t, film(t, 320, 180, true)), t.TempDir()
	camera.Sound = true
	content := fmt.Sprintf(`storage: {folder: events}
cameras:
  '%s':
    url: %s   # by the door
    timeout: 30s
    clips: {length: 2s}
    mgflow:
      zones: ""   # none yet

  lost: {url: 'rtsp://u:secret@%s/secret'}
`, name, camera.Start().URL(), cameratest.FreeAddress(t))
	file := configFile(t, dir, content)
	w := startWatch(t, file)
	w.await(fields{"type": "online"})
	b := openBrowser(t, "http://"+w.address+"/#/visits", 1280)
	b.shows("No visits yet")
	b.click(`nav a`)
	b.shows(name)
	b.shows("It is tried again")
	b.holds(`$(".card img").naturalWidth === 320 && !document.body.innerHTML.includes("secret")`)

	b.click(`h2 a`)
	b.shows("With no zone")
	b.click(`#add-zones`)
	b.drag(b.at(".editor", 0.05, 0.1), b.at(".editor", 0.5, 0.9))
	visit := w.next(fields{"zone": "zone 1", "active": true})
	b.holds(`$(".box") && $("g.moving")`)
	b.drag(b.at("#corner-2", 0.5, 0.5), b.at(".editor", 0.6, 0.8))
	b.keys(`#add-lines`, kb.Enter)
	b.holds(`document.activeElement.id === "move"`)
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown))
	b.keys(`#name-lines-0`, ":"+kb.Enter)
	b.shows("has a colon")
	b.keys(`#name-lines-0`, kb.Backspace+kb.Enter)
	b.keys(`#sensitivity`, kb.ArrowRight)
	b.keys(`#save`, kb.Enter)
	b.shows("Saved.")
	saved, err := os.ReadFile(file)
	must(t, err)
	want := strings.NewReplacer("\n", `\n`, "CORNERS", `0\.0[45]\d*,0\.(1|09)\S* \S+ 0\.[56]\d*,0\.[78]\d* \S+`).Replace(regexp.QuoteMeta(strings.Replace(content,
		`zones: ""`, "lines: \"line 1:0.3,0.52 0.7,0.52\"\n      sensitivity: 0.55\n      zones: \"zone 1:CORNERS\"", 1)))
	if !regexp.MustCompile(want).Match(saved) || w.count(fields{"camera": name, "type": "offline"}) > 0 {
		t.Errorf("the file is now\n%s", saved)
	}

	b.do(chromedp.EmulateViewport(360, 700))
	must(t, os.Chmod(file, 0o400))
	b.click(`#remove-lines-0`)
	b.click(`#save`)
	b.shows("put these keys under the camera")
	b.holds(`$("textarea").value === 'mgflow:\n  lines: ""\n'`)
	b.click(`#revert`)
	b.holds(`$("#name-lines-0").value === "line 1"`)
	b.keys(`[role=switch]`, " ")
	w.next(fields{"id": visit["id"], "active": false})
	w.await(fields{"type": "clip"})

	b.click(`section .bar a`)
	b.holds(`$(".visit img").naturalWidth === 320 && $("#camera").value.includes("img")`)
	b.keys(`.visit`, kb.Enter)
	b.holds(`$("video").currentTime > 0.3 && $("video").videoWidth === 320 && $("video").webkitAudioDecodedByteCount > 0 && $("dialog a[download]")`)
	b.do(chromedp.KeyEvent(kb.Escape))
	b.holds(`$("#day").value = "2020-01-01", $("#day").onchange(), true`)
	b.shows("No visit fits")
	w.stop()
	b.shows("does not answer")
	if left, _ := filepath.Glob(dir + "/.*"); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}
