package elements

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// section returns the text under a heading of a page, up to the next of its level or a higher one.
func section(t *testing.T, page, heading string) string {
	text, err := os.ReadFile("../docs/" + page)
	_, rest, found := strings.Cut(string(text), "\n"+heading+"\n")
	if !found {
		t.Fatalf("%s lacks %q: %v", page, heading, err)
	}
	return regexp.MustCompile(fmt.Sprintf(`\n#{1,%d} `, strings.Count(heading, "#"))).Split(rest, 2)[0]
}

// rows returns the other cells of each row, by its first, in the tables whose first column has that title.
func rows(text, title string) map[string][]string {
	all := map[string][]string{}
	for block := range strings.SplitSeq(text, "\n\n") {
		if lines := strings.Split(strings.TrimSpace(block), "\n"); strings.HasPrefix(lines[0], "| "+title+" |") {
			for _, line := range lines[2:] {
				cells := strings.Split(strings.ReplaceAll(line, "`", ""), "|")
				for i := range cells {
					cells[i] = strings.TrimSpace(cells[i])
				}
				all[cells[1]] = cells[2:]
			}
		}
	}
	return all
}

// documented returns a property's values as the reference gives them.
func documented(p gstbridge.PropertyInfo) string {
	switch {
	case p.Kind == gstbridge.ValueText:
		return "text"
	case p.Kind == gstbridge.ValueBool:
		return "true, false"
	case p.Kind == gstbridge.ValueChoice || p.Kind == gstbridge.ValueSet:
		return strings.Join(p.Choices, ", ")
	case p.Max > 1e9:
		return fmt.Sprintf("%g or more", p.Min)
	}
	return fmt.Sprintf("%g to %g", p.Min, p.Max)
}

const common = "## What all have in common"

func TestTheReferenceHasEveryProperty(t *testing.T) {
	eachFactory(t, "cpu", func(t *testing.T, s subject) {
		listed := rows(section(t, "elements.md", common)+"\n\n"+section(t, "elements.md", "## "+s.factory), "Property")
		properties, err := gstbridge.DescribeProperties(s.factory)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range properties {
			if cells := listed[p.Name]; len(cells) < 2 || cells[0] != documented(p) || cells[1] != p.Default {
				t.Errorf("%s takes %s with the default %q, and is listed as %q", p.Name, documented(p), p.Default, cells)
			}
			delete(listed, p.Name)
		}
		if rest := slices.Collect(maps.Keys(listed)); !slices.Equal(rest, []string{"stats"}) {
			t.Errorf("the reference also lists %v", rest)
		}
	})
}

func TestTheReferenceHasEveryField(t *testing.T) {
	eachFactory(t, "cpu", func(t *testing.T, s subject) {
		text := section(t, "elements.md", common) + section(t, "elements.md", "## "+s.factory)
		h := gsttest.New(t, s.launch)
		for name, value := range busySettings[s.factory] {
			h.Set(s.factory, name, value)
		}
		out := h.PushAll(slices.Concat(visit(10), pan("NV12", visit(1)[0].Size, 2, 0, 0, 1)))
		all := slices.Concat(slices.Collect(maps.Values(out[0].Metas)), []gsttest.Fields{h.Stats(s.factory)},
			h.Messages("mgflow-motion"), h.Messages("mgflow-cut"), h.Messages("mgflow-crossing"), h.Messages("eigenmatch"))
		for _, fields := range all {
			for name := range fields {
				if !strings.Contains(text, "`"+name+"`") {
					t.Errorf("the field %s is missing", name)
				}
			}
		}
	})
}

func TestTheReferenceHasEveryFormat(t *testing.T) {
	names := func(text string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`\b([A-Z]{3}\w*|[A-Zv]+\d\w*)`).FindAllString(text, -1)))
	}
	system, _, _ := strings.Cut(strings.TrimSpace(section(t, "elements.md", common)), "\n\n")
	inCUDA := fmt.Sprint(rows(section(t, "gpu.md", "## CUDA memory"), "GStreamer"))
	eachFactory(t, "cpu", func(t *testing.T, s subject) {
		element, err := gst.NewElement(s.factory)
		if err != nil {
			t.Fatal(err)
		}
		for _, pad := range []string{"sink", "src"} {
			lists := regexp.MustCompile(`\{.*?\}`).FindAllString(element.GetStaticPad(pad).GetPadTemplateCaps().String(), -1)
			if len(lists) != 2 || !slices.Equal(names(lists[0]), names(system)) || !slices.Equal(names(lists[1]), names(inCUDA)) {
				t.Errorf("the %s pad takes %v, and the pages list %v and %v", pad, lists, names(system), names(inCUDA))
			}
		}
	})
}
