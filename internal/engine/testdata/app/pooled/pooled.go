// Package pooled empties its writer once the request is served. The writer is judged as it is until then.
package pooled

import (
	"net/http"
	"sync"
)

type tracked struct{ http.ResponseWriter }

type exchange struct{ w http.ResponseWriter }

var (
	spare = sync.Pool{New: func() any { return new(tracked) }}
	steps = map[string]func(*exchange){"": func(x *exchange) { http.ServeFile(x.w, nil, "big") }}
)

func serve(w http.ResponseWriter, r *http.Request) {
	t := spare.Get().(*tracked) // want `hidden: \*tracked has no ReadFrom`
	t.ResponseWriter = w
	steps[r.Host](&exchange{t})
	t.ResponseWriter = nil
	spare.Put(t)
}

func Serve() { http.ListenAndServe("", http.HandlerFunc(serve)) }
