package effect_test

import (
	"go/ast"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

const declarations = `
type conn struct {
	net.Conn
	mu sync.Mutex
	once sync.Once
	total, calls int
	last time.Time
	tokens chan struct{}
	counts chan int
	report func(int)
	reply http.ResponseWriter
	meter interface{ Mark(int) }
}
var journal *os.File
type slowMeter struct{}
func (slowMeter) Mark(int) { time.Sleep(1) }
func (c *conn) add(n int) { c.mu.Lock(); defer c.mu.Unlock(); c.total += n }
func (c *conn) twice(n int) int { doubled := n; doubled += n; return doubled }
func (c *conn) forever(n int) { c.forever(n) }
`

// describe lists the effects of a method's body, and the fields that it writes.
func describe(t *testing.T, body string) (flags, writes []string) {
	p := lowertest.Check(t, declarations+"func (c *conn) f(n int) { "+body+" }")
	finder := effect.Finder{Index: syntax.New(p.Info, p.Files), DiffersByBuild: func(*ast.FuncDecl) bool { return false }}
	decls := p.Files[0].Decls
	decl := decls[len(decls)-1].(*ast.FuncDecl)
	e := finder.EffectsOf(syntax.SpanOf(decl), decl.Body)
	for name, has := range map[string]bool{
		"pure": e.IsPure(), "adds": e.Adds, "replies": e.Replies, "waits": e.Waits, "streams": e.Streams,
		"clock": e.Clock, "tells": e.Tells, "shifts": e.ShiftsLock(),
	} {
		if has {
			flags = append(flags, name)
		}
	}
	for place := range e.Writes {
		if !syntax.IsLocal(place.Object) && !slices.Contains(writes, place.Name()) {
			writes = append(writes, place.Name())
		}
	}
	return flags, writes
}

func TestEffects(t *testing.T) {
	for _, test := range []struct{ body, flags, writes string }{
		{`left := c.total - n; left++`, "pure", ""},
		{`_ = c.twice(n)`, "pure", ""},
		{`c.forever(n)`, "pure", ""},
		{`c.mu.Lock(); _ = c.total; c.mu.Unlock()`, "pure", ""},
		{`c.mu.Lock()`, "shifts", ""},
		{`c.total += n`, "adds", "total"},
		{`c.total = c.total + n`, "adds", "total"},
		{`c.add(n)`, "adds", "total"},
		{`c.calls++`, "adds", "calls"},
		{`c.last = time.Now()`, "clock", "last"},
		{`c.SetDeadline(c.last)`, "", ""},
		{`c.once.Do(func() { c.calls++; time.Sleep(1) })`, "", "calls"},
		{`c.reply.WriteHeader(200)`, "replies", ""},
		{`c.report(n)`, "adds tells", "report"},
		{`c.counts <- n`, "adds tells", ""},
		{`c.tokens <- struct{}{}`, "adds tells waits", ""},
		{`<-c.tokens`, "waits", ""},
		{`select { case <-c.tokens: default: }`, "", ""},
		{`c.meter.Mark(n)`, "adds waits", "meter"},
		{`if n > 9 { panic(n) }`, "streams", ""},
		{`if n > 9 { os.Exit(1) }`, "adds streams", ""},
		{`write := c.Conn.Write; write(nil)`, "adds tells streams", ""},
		{`http.NewResponseController(c.reply).EnableFullDuplex()`, "adds streams", ""},
		{`journal.Sync()`, "adds streams", ""},
		{`os.Stderr.Sync()`, "adds", ""},
		{`c.Conn.Write(nil)`, "adds streams", ""},
		{`io.WriteString(os.Stderr, ".")`, "adds streams", ""},
	} {
		flags, writes := describe(t, test.body)
		assert.ElementsMatch(t, strings.Fields(test.flags), flags, test.body)
		assert.ElementsMatch(t, strings.Fields(test.writes), writes, test.body)
	}
}
