package engine

import (
	"embed"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/zcvet/zcvet/internal/engine/check"
)

// pageTexts has a txtar archive for each check. Its comment says why the check
// exists, and its files are:
//
//	bad.go, good.go  the examples
//	bad.md, good.md  their captions, if what moves the payload does not tell them apart
//	assets.go        a package of another module that they import, if any
//	mend.md          how the good one differs
//	ignore.md        when to ignore a finding
//	kernel           what moves the payload in each example, if the page says
//	case.go          runs an example, for kernel
//
//go:embed check/doc/*.txtar
var pageTexts embed.FS

var link = regexp.MustCompile(`\]\([^\s()]*\.md(#[\w-]+)?\)`)

// Page returns the check's documentation in Markdown, with absolute links.
func (c Check) Page() string {
	base, _ := url.Parse(c.URL) // a constant
	return link.ReplaceAllStringFunc(c.page(""), func(text string) string {
		if target, err := base.Parse(strings.Trim(text, "]()")); err == nil {
			return "](" + target.String() + ")"
		}
		return text
	})
}

// texts returns the files of the check's archive, and its comment as "why".
func (c Check) texts() map[string]string {
	data, _ := pageTexts.ReadFile("check/doc/" + c.Name + ".txtar")
	archive := txtar.Parse([]byte(strings.ReplaceAll(string(data), "\r\n", "\n"))) // as git may check it out on Windows
	texts := map[string]string{"why": string(archive.Comment)}
	for _, f := range archive.Files {
		texts[f.Name] = string(f.Data)
	}
	return texts
}

// page renders the documentation, with the finding on the bad example if that is given.
func (c Check) page(finding string) string {
	var b strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&b, format, args...) }
	texts := c.texts()
	carriers := strings.Fields(texts["kernel"])
	example := func(i int, name string) {
		switch caption := texts[name+".md"]; {
		case caption != "":
			add("%s\n", caption)
		case len(carriers) == 0:
		case carriers[i] == "none":
			add("The bytes pass through user space.\n\n")
		default:
			add("The kernel moves the bytes, with %s.\n\n", carriers[i])
		}
		add("```go\n%s```\n\n", texts[name+".go"])
	}

	add("# %s\n\n%s%s. ", c.Name, strings.ToUpper(c.Summary[:1]), c.Summary[1:])
	if c.Default {
		add("On by default.\n\n")
	} else {
		add("Off by default: turn it on with `-checks=default,%s`.\n\n", c.Name)
	}
	add("## Why\n\n%s\n## Bad\n\n", texts["why"])
	example(0, "bad")
	if dependency, ok := texts["assets.go"]; ok {
		add("The dependency:\n\n```go\n%s```\n\n", dependency)
	}
	if finding != "" {
		add("zcvet says:\n\n```text\n%s\n```\n\n", finding)
	}
	add("## Good\n\n")
	example(1, "good")
	add("%s\n## When to ignore it\n\n%s", texts["mend.md"], texts["ignore.md"])
	if name := check.Name(c.Name); name != check.Directive && name != check.Stale {
		add("\nAccept a finding with [`//zcvet:ignore REASON`](../directives.md).\n")
	}
	return b.String()
}
