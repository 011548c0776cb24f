// Package shadow serves one handler through a gateway, and through a copy of a server.
package shadow

import (
	"net"
	"net/http"
	"net/http/fcgi"
)

type recorder struct{ http.ResponseWriter }

type server http.Server

func (s *server) serve(l net.Listener) {
	copied := *(*http.Server)(s)
	copied.Serve(l)
}

func download(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(recorder{w}, r, "big") // want `hidden: recorder has no ReadFrom`
}

var routes = map[string]http.HandlerFunc{"": download}

func route(w http.ResponseWriter, r *http.Request) { routes[r.Host](w, r) }

func Serve() {
	l, _ := net.Listen("tcp", "")
	fcgi.Serve(l, http.HandlerFunc(route))
	(&server{Handler: http.HandlerFunc(route)}).serve(l)
}
