package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

// The part of SARIF 2.1.0 that zcvet writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifTool `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifTool struct {
		Name           string      `json:"name"`
		Version        string      `json:"version"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifHelp `json:"help"`
		HelpURI          string    `json:"helpUri"`
	}
	sarifHelp struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown"`
	}
	sarifCodeFlow struct {
		Threads [1]struct {
			Steps []sarifStep `json:"locations"`
		} `json:"threadFlows"`
	}
	sarifStep struct {
		Location sarifLocation `json:"location"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		CodeFlows    []sarifCodeFlow   `json:"codeFlows,omitempty"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func writeSARIF(w io.Writer, v display.View, o *driver.Outcome) error {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	run.Tool.Driver = sarifTool{Name: "zcvet", Version: goenv.Self().Version, InformationURI: engine.Analyzer.URL}
	for _, c := range engine.Checks() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule(c))
	}
	invocation := sarifInvocation{Successful: len(o.Errors) == 0}
	for _, err := range o.Errors {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", message(err.Error())})
	}
	run.Invocations = []sarifInvocation{invocation}
	var order []int
	for i, f := range o.Findings {
		run.Results, order = append(run.Results, result(v, f)), append(order, i)
	}
	// Equal hashes are numbered in source order, however the findings are ranked.
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := o.Findings[i], o.Findings[j]
		return cmp.Or(cmp.Compare(a.File, b.File), a.Start.Compare(b.Start), a.End.Compare(b.End), cmp.Compare(a.Message, b.Message))
	})
	seen := map[string]int{}
	for _, i := range order {
		f := o.Findings[i]
		hash := fingerprint(v, f)
		seen[hash]++
		run.Results[i].Fingerprints = map[string]string{"zcvet/v1": fmt.Sprintf("%s:%d", hash, seen[hash])}
		if f.Subject.Reads && f.Subject.Writes {
			seen[hash]++ // each direction takes a number
		}
	}

	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return display.WriteJSON(w, sarifLog{schema, "2.1.0", []sarifRun{run}})
}

func rule(c engine.Check) sarifRule {
	page := c.Page()
	_, why, _ := strings.Cut(page, "## Why\n\n")
	why, _, _ = strings.Cut(why, "\n\n")
	return sarifRule{c.Name, sarifText{c.Summary}, sarifText{strings.Join(strings.Fields(why), " ")}, sarifHelp{page, page}, c.URL}
}

func result(v display.View, f driver.Finding) sarifResult {
	r := sarifResult{RuleID: f.Check, Level: "warning", Message: message(f.Message), Locations: []sarifLocation{location(v, f.Span)}}
	for i, step := range f.Path {
		l := location(v, step.Span)
		l.ID, l.Message = i+1, message(step.Message)
		r.Related = append(r.Related, l)
	}
	if way := f.Way(); len(way) > 0 {
		start := location(v, f.Span)
		start.Message = message("the finding")
		steps := []sarifStep{{start}}
		for _, step := range way {
			l := location(v, step.Span)
			l.Message = message(step.Message)
			steps = append(steps, sarifStep{l})
		}
		r.CodeFlows = make([]sarifCodeFlow, 1)
		r.CodeFlows[0].Threads[0].Steps = steps
	}
	if f.Fix != nil {
		var changes []sarifChange
		for _, e := range f.Fix.Edits {
			i := slices.IndexFunc(changes, func(c sarifChange) bool { return c.Artifact == artifact(v, e.File) })
			if i < 0 {
				i, changes = len(changes), append(changes, sarifChange{Artifact: artifact(v, e.File)})
			}
			changes[i].Replacements = append(changes[i].Replacements, sarifReplacement{region(v, e.Span), sarifText{e.Text}})
		}
		r.Fixes = []sarifFix{{message(f.Fix.Message), changes}}
	}
	return r
}

// fingerprint identifies a finding from one commit to the next. It leaves out
// the position and the message, which holds line numbers.
func fingerprint(v display.View, f driver.Finding) string {
	line := strings.Join(strings.Fields(v.Texts.Line(f.File, f.Start.Line)), " ")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", f.FormerCheck(), v.Path(f.File), line))
	return fmt.Sprintf("%x", sum[:8])
}

var (
	escapeBraces   = strings.NewReplacer("{", "{{", "}", "}}").Replace
	escapeBrackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace
)

// message keeps Go's braces and brackets from being read as a placeholder or a
// link. Some viewers show an escaped bracket as it is, so only a lookalike of a
// link gets them.
func message(text string) sarifText {
	if strings.Contains(text, "](") {
		text = escapeBrackets(text)
	}
	return sarifText{escapeBraces(text)}
}

func location(v display.View, s driver.Span) (l sarifLocation) {
	l.Physical.Artifact, l.Physical.Region = artifact(v, s.File), region(v, s)
	return l
}

func artifact(v display.View, file string) sarifArtifact {
	u := url.URL{Path: v.Path(file)}
	if filepath.VolumeName(u.Path) != "" { // on another drive, so not relative
		u.Scheme, u.Path = "file", "/"+u.Path
	}
	return sarifArtifact{u.String()}
}

func region(v display.View, s driver.Span) sarifRegion {
	start, end := v.Texts.UTF16(s.File, s.Start), v.Texts.UTF16(s.File, s.End)
	return sarifRegion{start.Line, start.Column, end.Line, end.Column}
}
