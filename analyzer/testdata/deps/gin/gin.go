// Package gin stands in for the router at this import path. It has only the
// names that the tests use, and none of that project's code. Unlike the real
// one, it puts no wrapper of its own on the writer.
package gin

import (
	"encoding/json"
	"net/http"
)

type HandlerFunc func(*Context)

type Context struct {
	Writer  http.ResponseWriter
	Request *http.Request
	rest    []HandlerFunc
}

func (c *Context) Next() {
	for len(c.rest) > 0 {
		h := c.rest[0]
		c.rest = c.rest[1:]
		h(c)
	}
}

func (c *Context) File(name string) { http.ServeFile(c.Writer, c.Request, name) }
func (c *Context) JSON(v any)       { json.NewEncoder(c.Writer).Encode(v) }

type RouterGroup struct {
	routes map[string][]HandlerFunc
	prefix string
	stack  []HandlerFunc
}

func (g *RouterGroup) Use(more ...HandlerFunc) { g.stack = append(g.stack, more...) }

func (g *RouterGroup) Group(prefix string, more ...HandlerFunc) *RouterGroup {
	return &RouterGroup{g.routes, g.prefix + prefix, append(g.stack[:len(g.stack):len(g.stack)], more...)}
}

func (g *RouterGroup) GET(path string, handlers ...HandlerFunc) {
	g.routes[g.prefix+path] = append(g.stack[:len(g.stack):len(g.stack)], handlers...)
}

type Engine struct{ RouterGroup }

func New() *Engine { return &Engine{RouterGroup{routes: map[string][]HandlerFunc{}}} }

func (e *Engine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &Context{Writer: w, Request: r, rest: e.routes[r.URL.Path]}
	c.Next()
}
