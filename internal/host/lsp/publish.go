package lsp

import (
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// A publisher brings the editor's view in line with each snapshot.
type publisher struct {
	*server
	marked   map[string]uri.URI // the files that have findings in the editor
	problems []problem          // as last told
}

// publish sends the findings of every open file, and of every other file that
// has or had some. Compile errors go only to the log, since gopls shows them.
func (p *publisher) publish(snap *snapshot, problems []problem) {
	for _, pr := range problems {
		switch {
		case slices.Contains(p.problems, pr):
		case pr.urgent:
			_ = p.client.ShowMessage(p.ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: "zcvet: " + pr.message})
		default:
			p.log(pr.message)
		}
	}
	p.problems = problems

	c := newConverter(snap)
	diagnostics := map[string][]protocol.Diagnostic{}
	for path := range p.marked {
		diagnostics[path] = []protocol.Diagnostic{}
	}
	for path := range snap.docs {
		diagnostics[path] = []protocol.Diagnostic{}
	}
	marked := map[string]uri.URI{}
	for _, f := range snap.outcome.Findings {
		diagnostics[f.File] = append(diagnostics[f.File], c.diagnostic(f))
		marked[f.File] = snap.docs.uri(f.File)
	}
	for _, path := range slices.Sorted(maps.Keys(diagnostics)) {
		params := &protocol.PublishDiagnosticsParams{URI: snap.docs.uri(path), Diagnostics: diagnostics[path]}
		if d, open := snap.docs[path]; open {
			params.Version = protocol.NewOptional(d.version)
		} else if was, ok := p.marked[path]; ok {
			params.URI = was // keep the spelling of a file that has been closed
			if _, still := marked[path]; still {
				marked[path] = was
			}
		}
		_ = p.client.PublishDiagnostics(p.ctx, params) // as in log
	}
	p.marked = marked
}

// A converter puts the outcome of a snapshot in the protocol's terms.
type converter struct {
	docs  documents
	texts map[string]*text
}

func newConverter(snap *snapshot) converter {
	return converter{snap.docs, map[string]*text{}}
}

func (c converter) diagnostic(f driver.Finding) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range:           c.toRange(f.Span),
		Severity:        protocol.DiagnosticSeverityWarning,
		Source:          protocol.NewOptional("zcvet"),
		Code:            protocol.String(f.Check),
		CodeDescription: protocol.CodeDescription{Href: uri.URI(f.URL)},
		Message:         protocol.String(f.Message),
	}
	for _, step := range f.Path {
		d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{
			Location: protocol.Location{URI: c.docs.uri(step.File), Range: c.toRange(step.Span)},
			Message:  step.Message,
		})
	}
	return d
}
