// Package routers has a recorder in each middleware. Only those that a file is
// served through are reported.
package routers

import "net/http"

type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

const addr = "127.0.0.1:0"
