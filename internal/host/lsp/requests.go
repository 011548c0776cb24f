package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/explain"
)

// CodeAction offers the fixes of the findings on the lines of the range, so
// that the cursor need not be on the very expression.
func (s *server) CodeAction(ctx context.Context, p *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	actions := []protocol.CommandOrCodeAction{}
	path := sourcePath(p.TextDocument.URI)
	// Editors ask for other kinds on save, and wait for the answer.
	wantsFixes := len(p.Context.Only) == 0 || slices.Contains(p.Context.Only, protocol.CodeActionKindQuickFix)
	if path == "" || !wantsFixes {
		return actions, nil
	}
	snap, err := s.await(ctx, path)
	if err != nil {
		return nil, err
	}
	c := newConverter(snap)
	onLines := func(f driver.Finding) bool {
		if f.File != path {
			return false
		}
		at := c.toRange(f.Span)
		return at.End.Line >= p.Range.Start.Line && at.Start.Line <= p.Range.End.Line
	}
	for _, f := range s.mended(snap, onLines) {
		for _, fix := range fixesOf(f) {
			action, err := s.action(c, f, fix)
			if err != nil {
				return nil, err
			}
			if action != nil {
				actions = append(actions, action)
			}
		}
	}
	return actions, nil
}

// action returns a fix in the form that the editor takes, or nil if the editor cannot make it.
func (s *server) action(c converter, f driver.Finding, fix *driver.Fix) (protocol.CommandOrCodeAction, error) {
	edit := c.workspaceEdit(fix)
	createsFile := edit.DocumentChanges != nil
	if createsFile && !s.creates {
		return nil, nil
	}
	if !s.literals {
		argument, err := protocol.Marshal(edit)
		return &protocol.Command{Title: fix.Message, Command: applyCommand, Arguments: []protocol.LSPAny{argument}}, err
	}
	return &protocol.CodeAction{
		Title:       fix.Message,
		Kind:        new(protocol.CodeActionKindQuickFix),
		Diagnostics: []protocol.Diagnostic{c.diagnostic(f)},
		IsPreferred: new(fix.Risk == ""),
		Edit:        edit,
	}, nil
}

// applyCommand has the editor make the edit that is its argument.
const applyCommand = "zcvet.applyFix"

func (s *server) ExecuteCommand(ctx context.Context, p *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	var params protocol.ApplyWorkspaceEditParams
	if p.Command != applyCommand || len(p.Arguments) != 1 || protocol.Unmarshal(p.Arguments[0], &params.Edit) != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "want %s, with one edit", applyCommand)
	}
	jsonrpc2.Async(ctx) // the editor's answer must be read meanwhile
	_, err := s.client.ApplyEdit(s.ctx, &params)
	return nil, err
}

// Hover explains the copy under the cursor, or the copy that the finding there
// is about.
func (s *server) Hover(ctx context.Context, p *protocol.HoverParams) (*protocol.Hover, error) {
	path := sourcePath(p.TextDocument.URI)
	if path == "" {
		return nil, nil
	}
	snap, err := s.await(ctx, path)
	if err != nil {
		return nil, err
	}
	c := newConverter(snap)
	cursor := c.toSpan(path, protocol.Range{Start: p.Position, End: p.Position})
	span, copies := copiesAt(snap.outcome, cursor)
	var texts []string
	for _, f := range s.mended(snap, func(f driver.Finding) bool { return f.Overlaps(cursor) }) {
		if repair := display.Repair(f); repair != "" {
			texts = append(texts, "zcvet fix: "+repair+"\n")
		}
	}
	if len(copies)+len(texts) == 0 {
		return nil, nil
	}
	for _, cp := range copies {
		texts = append(texts, "zcvet: "+explain.Copy(display.View{Dir: filepath.Dir(path)}, cp))
	}
	content := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: strings.Join(texts, "\n")}
	if s.markdown {
		content = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: "```text\n" + content.Value + "```"}
	}
	return &protocol.Hover{Contents: content, Range: new(c.toRange(span))}, nil
}

// copiesAt returns the copies to explain at the cursor, and the text that
// stands for them.
func copiesAt(o *driver.Outcome, cursor driver.Span) (span driver.Span, copies []driver.Copy) {
	for _, c := range slices.Backward(o.Copies) { // the innermost starts last
		if c.Overlaps(cursor) {
			return c.Span, []driver.Copy{c}
		}
	}
	for _, f := range slices.Backward(o.Findings) {
		if f.Overlaps(cursor) {
			return f.Span, slices.DeleteFunc(slices.Clone(o.Copies), func(c driver.Copy) bool { return !explain.Concerns(f, c) })
		}
	}
	return span, nil
}
