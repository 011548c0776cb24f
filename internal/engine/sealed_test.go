package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
)

// Package low has the wrappers. Package high calls it, mostly with no stream in the call's type.
const twoLayers = `-- DEP/go.mod --
module example.com/dep
go 1.22
-- DEP/low/low.go --
package low
import "io"
type plain struct{ io.Reader }
func Wrap(r io.Reader) io.Reader { return plain{r} }

type Holder struct{ r io.Reader; w io.Writer }
func New(w io.Writer, r io.Reader) *Holder { return &Holder{r, w} }
func (h *Holder) Reader() io.Reader { return h.r }
func (h *Holder) Wrap() { h.r = plain{h.r} }
func (h *Holder) Wrapped() *Holder { return &Holder{plain{h.r}, h.w} }
func (h *Holder) Note(string) {}
func (h *Holder) Run() { io.Copy(h.w, h.r) }

type Open struct{ R io.Reader }
func (o *Open) Wrap() { o.R = plain{o.R} }

var shared io.Reader
func Set(r io.Reader) { shared = r }
func Get() io.Reader { return shared }
func WrapShared() { shared = plain{shared} }

var Exported io.Reader
type state struct{ r io.Reader }
var std = new(state)
var named = map[string]*Open{}
func SetStd(r io.Reader) { std.r = r }
func Std() io.Reader { return std.r }
func Name(o *Open) { named[""] = o }
func WrapAll() { std.r = plain{std.r}; for _, o := range named { o.Wrap() } }

var filter = func(r io.Reader) io.Reader { return r }
func Register(f any) { filter = f.(func(io.Reader) io.Reader) }
func Filter(r io.Reader) io.Reader { return filter(r) }

var kept any
func Keep(v any) { kept = plain{v.(io.Reader)} }
func Kept() any { return kept }
-- DEP/plugin/plugin.go --
package plugin
import ("io"; "example.com/dep/low")
func init() { register() }
func register() { low.Register(func(r io.Reader) io.Reader { return struct{ io.Reader }{r} }) }
-- DEP/high/high.go --
package high
import ("io"; "net/http"; "example.com/dep/low")
func Wrap(r io.Reader) io.Reader { return low.Wrap(r) }
func Prepare(h *low.Holder) { h.Wrap() }
func Derive(h *low.Holder) *low.Holder { return h.Wrapped() }
func Run(h *low.Holder) { h.Run() }
func PrepareOpen(o *low.Open) { o.Wrap() }
func WrapShared() { low.WrapShared() }
func WrapAll() { low.WrapAll(); low.Exported = struct{ io.Reader }{low.Exported} }
func Keep(v any) { low.Keep(v) }
func Kept() any { return low.Kept() }
func Inside(r io.Reader) io.Reader { h := low.New(nil, r); h.Wrap(); return h.Reader() }
func Untouched(r io.Reader) io.Reader { return low.New(nil, r).Reader() }

func Logged(h *low.Holder, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { h.Note(r.Method); next(w, r) }
}

type Client struct{ h *low.Holder }
func New(r io.Reader) *Client { return &Client{low.New(nil, r)} }
func (c *Client) Prepare() { c.h.Wrap() }
func (c *Client) Reader() io.Reader { return c.h.Reader() }
`

// TestSealedDependencies demands the same findings where calls are judged by their types, as
// those from a vendored package and those into a vast one are, as where all is on the user's disk.
func TestSealedDependencies(t *testing.T) {
	const send = "\n//zcvet:require\nio.Copy(c, r)"
	programs := map[string]string{
		"direct":  "r = high.Wrap(r)" + send,
		"holder":  "h := low.New(c, r); high.Prepare(h); r = h.Reader()" + send,
		"derived": "r = high.Derive(low.New(c, r)).Reader()" + send,
		"open":    "o := &low.Open{R: r}; high.PrepareOpen(o); r = o.R" + send,
		"shared":  "low.Set(r); high.WrapShared(); r = low.Get()" + send,
		"global":  "low.Exported = r; high.WrapAll(); r = low.Exported" + send,
		"std":     "low.SetStd(r); high.WrapAll(); r = low.Std()" + send,
		"named":   "o := &low.Open{R: r}; low.Name(o); high.WrapAll(); r = o.R" + send,
		"aside":   "low.Set(r); high.WrapShared()" + send,
		"any":     "high.Keep(r); r = high.Kept().(io.Reader)" + send,
		"inside":  "r = high.Inside(r)" + send,
		"client":  "h := high.New(r); h.Prepare(); r = h.Reader()" + send,
		"run":     "high.Run(low.New(c, plain{r}))",
		"chunked": `http.ListenAndServe("", high.Logged(low.New(c, r), func(w http.ResponseWriter, _ *http.Request) { io.Copy(w, f) }))`,
		"plugin":  "r = low.Filter(r)" + send,
		"clean":   "r = high.Untouched(r)" + send,
	}
	checks := func(dep, rest string) map[string][]string {
		archive := strings.ReplaceAll(twoLayers, "DEP", dep) + "-- go.mod --\nmodule m\ngo 1.22\nrequire example.com/dep v1.0.0\n" + rest
		for name, code := range programs {
			archive += fmt.Sprintf(`-- %s/p.go --
				package p
				import ("io"; "net"; "net/http"; "os"; "example.com/dep/high"; "example.com/dep/low"; _ "example.com/dep/plugin")
				var _, _, _ = low.New, high.New, http.Get
				type plain struct{ io.Reader }
				func Start(c *net.TCPConn) { f, _ := os.Open("big"); r := io.Reader(f); %s }`+"\n", name, code)
		}
		found := map[string][]string{}
		for _, f := range analyze(t, engine.Analyzer, load(t, extract(t, archive), nil, "./...")) {
			found[f.pkg] = append(found[f.pkg], f.Category)
		}
		return found
	}
	want := checks("dep", "replace example.com/dep => ./dep\n-- dep/.git --\n")
	assert.NotContains(t, want, "m/clean")
	assert.NotContains(t, want, "m/aside")
	assert.Contains(t, want["m/plugin"], "hidden")
	assert.Len(t, want, len(programs)-2)
	want["m/any"] = []string{"require"} // not followed, but not taken for the kernel's either
	vendored := "-- vendor/modules.txt --\n# example.com/dep v1.0.0\n## explicit; go 1.22\nexample.com/dep/high\nexample.com/dep/low\nexample.com/dep/plugin\n"
	assert.Equal(t, want, checks("vendor/example.com/dep", vendored))
	vast := "-- vendor/example.com/dep/high/vast.go --\npackage high\n" + repeat(3001, "func filler$i() {}")
	assert.Equal(t, want, checks("vendor/example.com/dep", vendored+vast))
}
