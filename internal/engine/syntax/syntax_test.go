package syntax_test

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// argument indexes some declarations, and returns the argument of their call of use.
func argument(t *testing.T, decls string) (*syntax.Index, ast.Expr) {
	t.Helper()
	p := lowertest.Check(t, "func use(any) {}; func one() int { return 1 }; func two() (int, int) { return 1, 2 }; "+decls)
	for call := range syntax.All[*ast.CallExpr](p.Files[0]) {
		if types.ExprString(call.Fun) == "use" {
			return syntax.New(p.Info, p.Files), call.Args[0]
		}
	}
	require.FailNow(t, "no call of use", decls)
	return nil, nil
}

func TestOrigins(t *testing.T) {
	for body, want := range map[string]string{
		`x := 1; use(x)`: "1",
		`x := 1; y := int64(x); use(any(y).(int64))`:            "1",
		`x := 1; x = 2; use(x)`:                                 "2",
		`x := 1; if flag { x = 2 }; use(x)`:                     "1 2",
		`x := 1; use(x); x = 2`:                                 "1",
		`x := 1; for flag { use(x); x = 2 }`:                    "1 2",
		`x := 1; for flag { x = 3; use(x); x = 2 }`:             "3",
		`for x := 1; flag; x = 2 { use(x) }`:                    "1 2",
		`x := 1; if flag {} else if x = 2; flag {}; use(x)`:     "1 2",
		`x := 1; set := func() { x = 2 }; _ = set; use(x)`:      "1 2",
		`x := 1; defer func() { use(x) }(); x = 2`:              "1 2",
		`var x int; if flag { x = 2 }; use(x)`:                  "2",
		`x := 1; set := func() { x = 2 }; x = 3; set(); use(x)`: "2 3",
		`x := 1; p := &x; x = 3; *p = 2; use(x)`:                "x",
		`x := 1; again: use(x); x = 2; if flag { goto again }`:  "1 2",
		`x, _ := two(); use(x)`:                                 "two()",
		`_, x := two(); use(x)`:                                 "x",
		`x := 1; x++; use(x)`:                                   "x",
		`x := 1; p := &x; *p = 2; use(x)`:                       "x",
		`if flag { given = 2 }; use(given)`:                     "given",
		`x, y := 1, 2; for flag { x, y = y, x }; use(x)`:        "1 2",
		`switch x := any(1).(type) { case int: use(x); x = 2 }`: "x",
	} {
		x, e := argument(t, "func f(flag bool, given int) { "+body+" }")
		var got []string
		for _, origin := range x.Origins(e) {
			got = append(got, types.ExprString(origin))
		}
		assert.ElementsMatch(t, strings.Fields(want), got, body)
	}
}

func TestValueOf(t *testing.T) {
	for body, want := range map[string]string{
		`x := one(); use(x)`:                        "one()",
		`var y, x = 1, 2; use(x); _ = y`:            "2",
		`x := one(); use(x); _ = map[int]int{x: 3}`: "one()",
		`x := one(); use(x); x = 2`:                 "",
		`x := one(); use(x); for x = range 2 {}`:    "",
		`x := one(); use(x); _ = &x`:                "",
		`var x int; use(x)`:                         "",
	} {
		x, e := argument(t, "func f() { "+body+" }")
		got := ""
		if value := x.ValueOf(x.LocalVar(e)); value != nil {
			got = types.ExprString(value)
		}
		assert.Equal(t, want, got, body)
	}
}

func TestFunctionsComeThroughFieldsAndArguments(t *testing.T) {
	const frame = `type hooks struct{ done func() int }
		func (h hooks) run() { use(h.done) }
		func with(done func() int) hooks { return hooks{done: done} }
		func f(h *hooks) { %s }`
	for body, want := range map[string]int{
		``:                  0,
		`h.done = one`:      1,
		`_ = hooks{one}`:    1,
		`with(one)`:         1,
		`g := one; with(g)`: 1,
		`with(func() int { return 2 }); h.done = one`: 2,
	} {
		x, e := argument(t, fmt.Sprintf(frame, body))
		assert.Len(t, x.Functions(e), want, body)
		assert.Nil(t, x.Function(e), "a field may hold others too")
	}
}

func TestEveryNodeHasItsCursor(t *testing.T) {
	p := lowertest.Check(t, `func f[T any](T) (_ error) { (f[int](1)); l: ; goto l }`)
	x := syntax.New(p.Info, p.Files)
	for n := range ast.Preorder(p.Files[0]) {
		assert.Same(t, n, x.At(n).Node())
	}
}
