package pins_test

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/loader"
	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

const goMod = `module pins

go 1.25

require github.com/zcvet/zcvet v0.0.0

replace github.com/zcvet/zcvet => ./zcvet
`

var importable = strings.Fields(`bufio bytes cmp container/heap container/list container/ring context encoding/json errors flag fmt
	io io/fs iter log log/slog maps math net net/http net/http/httptest net/http/httputil os os/exec path/filepath reflect slices sort strconv
	strings sync sync/atomic syscall text/template time unsafe pins/kit pins/rig github.com/zcvet/zcvet/zerocopy`)

// program fills in a template, and adds the imports that the result needs.
func program(template, text string) []byte {
	body := regexp.MustCompile(`^(\t.*\n)*`).FindString(text)
	code := strings.Replace(template, "$body", body, 1) + text[len(body):]
	head := "package program\n"
	for _, pkg := range importable {
		if regexp.MustCompile(`(^|[^.\w]|\.\.\.)` + path.Base(pkg) + `\.[A-Z]`).MatchString(code) {
			head += fmt.Sprintf("import %q\n", pkg)
		}
	}
	return []byte(head + code)
}

// module writes the programs that $PINS matches, or all, and returns their folders.
func module(t *testing.T) (m rig.Module, names []string) {
	m, err := rig.Create(cmp.Or(os.Getenv("PINS_DIR"), t.TempDir()), "pins")
	require.NoError(t, err)
	files := map[string][]byte{"go.mod": []byte(goMod), "zcvet/go.mod": []byte("module github.com/zcvet/zcvet\n\ngo 1.25\n")}
	sources, _ := filepath.Glob("../../../zerocopy/*.go")
	for _, name := range slices.DeleteFunc(sources, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		files["zcvet/zerocopy/"+filepath.Base(name)], err = os.ReadFile(name)
		require.NoError(t, err)
	}
	families, _ := filepath.Glob("testdata/*.txtar")
	wanted := regexp.MustCompile(os.Getenv("PINS"))
	for _, family := range families {
		archive, err := txtar.ParseFile(family)
		require.NoError(t, err)
		for _, f := range archive.Files {
			name := strings.TrimSuffix(filepath.Base(family), ".txtar") + "/" + f.Name
			if path.Ext(name) == ".go" {
				files[f.Name] = f.Data
			} else if wanted.MatchString(name) {
				require.NotContains(t, names, name)
				files[name+"/"+rig.MainFile], names = program(string(archive.Comment), string(f.Data)), append(names, name)
			}
		}
	}
	require.NotEmpty(t, names)
	require.NoError(t, m.Write(files))
	return m, names
}

func analyze(t *testing.T, m rig.Module) []*checker.Action {
	pkgs, err := loader.Load(packages.Config{Dir: m.Dir}, "./...")
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(pkgs))
	graph, err := checker.Analyze([]*analysis.Analyzer{engine.New(engine.Options{Checks: "require"})}, pkgs, nil)
	require.NoError(t, err)
	for _, root := range graph.Roots {
		require.NoError(t, root.Err)
	}
	return graph.Roots
}

func holds(name string) bool { return strings.Contains(name, "/holds/") }

// TestPins analyses each program as a library, whose callers are out of sight, and as a command.
func TestPins(t *testing.T) {
	m, names := module(t)
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(m.Dir, name, rig.MainFile))
		require.NoError(t, err)
		command := strings.Replace(string(text), "package program", "package main\nimport envJSON \"encoding/json\"", 1) +
			"\nfunc main() { var e rig.Env; envJSON.Unmarshal(nil, &e); Run(e) }\n"
		require.NoError(t, m.Write(map[string][]byte{name + "/command/main.go": []byte(command)}))
	}

	judged := 0
	for _, root := range analyze(t, m) {
		name := strings.TrimPrefix(root.Package.PkgPath, "pins/")
		if !slices.Contains(names, strings.TrimSuffix(name, "/command")) {
			continue
		}
		judged++
		for _, d := range root.Diagnostics {
			if holds(name) || d.Category != "require" {
				t.Errorf("%s: %s", name, d.Message)
			}
		}
		if !holds(name) && len(root.Diagnostics) == 0 {
			t.Errorf("%s: the pin holds", name)
		}
	}
	assert.Equal(t, 2*len(names), judged)
}

// TestLabels runs each program, to see whether the kernel moves its payload.
func TestLabels(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles every program")
	}
	observetest.NeedTracing(t)
	m, names := module(t)
	outcomes, err := m.Run(t.Context(), names)
	require.NoError(t, err)
	for _, name := range names {
		switch o := outcomes[name]; {
		case o.Err != nil:
			t.Errorf("%s: %v", name, o.Err)
		case holds(name) != (o.Carrier != observe.None):
			t.Errorf("%s: the kernel used %s", name, o.Carrier)
		case !slices.ContainsFunc(o.Delivered, func(d rig.Delivery) bool { return d.Size >= rig.DefaultPayloadSize/2 }):
			t.Errorf("%s: delivers only %v", name, o.Delivered)
		}
	}
}
