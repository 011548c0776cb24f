// Package echo stands in for the router at this import path. It has only the
// names that the tests use, and none of that project's code. Like the real
// one, it puts a wrapper of its own on the writer.
package echo

import (
	"encoding/json"
	"net/http"
)

type (
	HandlerFunc    func(Context) error
	MiddlewareFunc func(HandlerFunc) HandlerFunc
)

type Response struct{ Writer http.ResponseWriter }

func (r *Response) Header() http.Header         { return r.Writer.Header() }
func (r *Response) WriteHeader(status int)      { r.Writer.WriteHeader(status) }
func (r *Response) Write(p []byte) (int, error) { return r.Writer.Write(p) }

type Context interface {
	Response() *Response
	Reset(*http.Request, http.ResponseWriter)
	File(name string) error
	JSON(v any) error
}

type exchange struct {
	request  *http.Request
	response *Response
}

func (x *exchange) Response() *Response { return x.response }
func (x *exchange) JSON(v any) error    { return json.NewEncoder(x.response).Encode(v) }

func (x *exchange) Reset(r *http.Request, w http.ResponseWriter) { x.request, x.response.Writer = r, w }

func (x *exchange) File(name string) error {
	http.ServeFile(x.response, x.request, name)
	return nil
}

func NewContext(r *http.Request, w http.ResponseWriter) Context { return &exchange{r, &Response{w}} }

type Echo struct {
	routes map[string]HandlerFunc
	stack  []MiddlewareFunc
}

func New() *Echo { return &Echo{routes: map[string]HandlerFunc{}} }

func (e *Echo) Use(more ...MiddlewareFunc) { e.stack = append(e.stack, more...) }

func (e *Echo) GET(path string, h HandlerFunc, more ...MiddlewareFunc) {
	e.routes[path] = around(h, more)
}

func (e *Echo) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := e.routes[r.URL.Path]
	if h == nil {
		h = NotFound
	}
	around(h, e.stack)(NewContext(r, w))
}

// NotFound is the handler for a path that has no route.
func NotFound(c Context) error {
	http.Error(c.Response(), "not found", http.StatusNotFound)
	return nil
}

func around(h HandlerFunc, stack []MiddlewareFunc) HandlerFunc {
	for i := len(stack) - 1; i >= 0; i-- {
		h = stack[i](h)
	}
	return h
}
