package lsp

import (
	"context"
	"encoding/json"
	"flag"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/settings"
)

type lifeStage int

const (
	starting lifeStage = iota
	running
	stopped
)

type server struct {
	protocol.UnimplementedServer
	ctx      context.Context // ends with the connection
	client   protocol.Client
	analyzer *analysis.Analyzer
	pause    time.Duration
	exit     chan struct{} // closed on the exit notification
	exitOnce sync.Once
	wake     chan struct{} // holds a token if latest is waiting to be analysed

	// Set by Initialize.
	markdown bool // the editor shows it on hover
	literals bool // the editor takes a code action with its edit, and not only a command
	watches  bool // the editor can report changes on disk
	creates  bool // the editor can create a file as part of an edit

	workspace *workspace
	analysing sync.Mutex // held while it is in use

	mu     sync.Mutex
	stage  lifeStage
	latest *snapshot
}

func newServer(ctx context.Context, client protocol.Client, a *analysis.Analyzer, pause time.Duration) *server {
	return &server{
		ctx: ctx, client: client, analyzer: a, pause: pause,
		exit: make(chan struct{}), wake: make(chan struct{}, 1),
		latest: newSnapshot(ctx, documents{}, 0),
	}
}

func (s *server) Initialize(_ context.Context, p *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	opts, err := s.configure(p.InitializationOptions)
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "zcvet: initializationOptions: %v", err)
	}
	if c := p.Capabilities.TextDocument; c != nil && c.Hover != nil && len(c.Hover.ContentFormat) > 0 {
		s.markdown = c.Hover.ContentFormat[0] == protocol.MarkupKindMarkdown
	}
	if c := p.Capabilities.Workspace; c != nil && c.DidChangeWatchedFiles != nil {
		s.watches = c.DidChangeWatchedFiles.DynamicRegistration != nil && *c.DidChangeWatchedFiles.DynamicRegistration
	}
	if c := p.Capabilities.TextDocument; c != nil && c.CodeAction != nil {
		s.literals = c.CodeAction.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil
	}
	s.creates = canCreateFiles(p.Capabilities.Workspace)
	var actions protocol.CodeActionProvider = protocol.Boolean(true)
	if s.literals {
		actions = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}}
	}
	s.setState(running)
	s.wake <- struct{}{}
	s.workspace = newWorkspace(s.analyzer, opts)
	go s.work(s.workspace)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "zcvet", Version: protocol.NewOptional(goenv.Self().Version)},
		Capabilities: protocol.ServerCapabilities{
			// With whole texts, one lost message does not spoil all later ones.
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindFull),
				Save:      &protocol.SaveOptions{},
			},
			HoverProvider:          protocol.Boolean(true),
			CodeActionProvider:     actions,
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{applyCommand}},
		},
	}, nil
}

// options are the editor's initializationOptions.
type options struct {
	config any
	tags   string
}

func (s *server) configure(text []byte) (o options, err error) {
	if len(text) > 0 {
		if err := json.Unmarshal(text, &o.config); err != nil {
			return o, err
		}
	}
	o.tags, err = o.apply(s.analyzer)
	return o, err
}

// apply sets the flags of a, and returns the build tags.
func (o options) apply(a *analysis.Analyzer) (string, error) {
	var flags flag.FlagSet
	a.Flags.VisitAll(func(f *flag.Flag) { flags.Var(f.Value, f.Name, f.Usage) })
	tags := flags.String("tags", "", "")
	err := settings.Apply(&flags, o.config)
	return *tags, err
}

// Initialized asks to hear of changes on disk. Without that they are noticed at
// the next edit or save.
func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	const watchers = `{"watchers": [{"globPattern": "**/*.{go,mod,sum,work}"}, {"globPattern": "**/.zcvet*"}]}`
	if s.watches {
		// The reply cannot be read until this handler returns.
		go func() {
			err := s.client.RegisterCapability(s.ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{{
				ID:              "zcvet-files",
				Method:          protocol.MethodWorkspaceDidChangeWatchedFiles,
				RegisterOptions: protocol.LSPAny(watchers),
			}}})
			if err != nil {
				s.log("cannot watch files: " + err.Error())
			}
		}()
	}
	return nil
}

func (s *server) Shutdown(context.Context) error {
	s.setState(stopped)
	s.current().cancel()
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exitOnce.Do(func() { close(s.exit) })
	return nil
}

func (s *server) state() lifeStage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stage
}

func (s *server) setState(stage lifeStage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stage = stage
}

// log writes to the editor's log. A failure to send ends the connection, which
// Serve reports.
func (s *server) log(message string) {
	_ = s.client.LogMessage(s.ctx, &protocol.LogMessageParams{Type: protocol.MessageTypeWarning, Message: message})
}
