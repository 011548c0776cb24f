package httpmodel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

func muxPattern(text string) pattern {
	ref := ir.Ref{Pkg: "net/http", Name: "ServeMux.Handle"}
	f, _ := known.Lookup(ref.Pkg, ref.Name)
	return parsePattern(ref, f, []interp.Value{nil, (&interp.Atom{Kind: interp.Text, Text: text}).Value()})
}

func TestPatternAnswers(t *testing.T) {
	api, post := question{kind: known.PathStarts, text: "/api/"}, question{kind: known.MethodIs, text: "POST"}
	for _, test := range []struct {
		route, sibling string
		asked          question
		want           answer
	}{
		{"/api/v1/", "/", api, yes},
		{"/static/", "/", api, no},
		{"example.com/static/", "/", api, no},
		{"/{$}", "/x", api, no},
		{"/", "/x", api, either},
		{"/", "/api/", api, no},
		{"GET /", "POST /api/", api, either},
		{"/{name}/file", "/", api, either},
		{"/{name}", "/", api, no},
		{"/{name...}", "/x", api, either},
		{"/{name}/", "/", api, either},
		{"GET /", "/x", post, no},
		{"/", "/x", post, either},
		{"/static/", "/", question{kind: known.PathTest}, unsettled},
	} {
		p := muxPattern(test.route)
		siblings := func(match func(pattern) bool) bool {
			return slices.ContainsFunc([]pattern{p, muxPattern(test.sibling)}, match)
		}
		assert.Equal(t, test.want, p.answer(test.asked, siblings), "%+v", test)
	}
}

func TestPrefixesAddUp(t *testing.T) {
	at := position{stripped: "/v1", mounted: "/users"}
	assert.Equal(t, "/v1/files", at.resolve(pattern{path: "/files"}, new(router)).path, "a ServeMux matches the whole path")
	assert.Equal(t, "/v1/users/files", at.resolve(pattern{path: "/files"}, &router{known: new(known.Router)}).path)
}
