// Package detached has a request context whose copies give up their writer.
package detached

import "net/http"

type recorder struct {
	http.ResponseWriter
	status int
}

type Context struct {
	own     recorder
	Writer  http.ResponseWriter
	Request *http.Request
}

func (c *Context) Reset(w http.ResponseWriter) {
	c.own.ResponseWriter = w
	c.Writer = &c.own // want `hidden: \*recorder has no ReadFrom`
}

// Copy wraps nothing, so it is not a second cause.
func (c *Context) Copy() *Context {
	cp := Context{own: c.own, Request: c.Request}
	cp.own.ResponseWriter = nil
	cp.Writer = &cp.own
	return &cp
}

func (c *Context) File(name string) { http.ServeFile(c.Writer, c.Request, name) }
