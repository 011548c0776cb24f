// Package recorder_short_replies asks its own server for empty, short and
// failing replies. A ReadFrom that only forwarded would change their status
// or framing.
//
//golden:kernel=none fix=yes
package recorder_short_replies

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"

	"golden/rig"
)

type recorder struct {
	http.ResponseWriter
	status, size int
}

func (r *recorder) WriteHeader(status int) {
	if r.status == 0 {
		r.status = status
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	if r.status == 0 {
		r.Header().Set("X-Late", "yes")
		r.WriteHeader(http.StatusOK)
	}
	n, err := r.ResponseWriter.Write(p)
	r.size += n
	return n, err
}

var errBroken = errors.New("broken")

// broken yields some bytes, and then fails.
type broken struct{ left int }

func (b *broken) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, errBroken
	}
	n := min(len(p), b.left)
	clear(p[:n])
	b.left -= n
	return n, nil
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rec := &recorder{ResponseWriter: w} // want `\*recorder has no ReadFrom method`
		next.ServeHTTP(rec, r)
		fmt.Println("served", rec.status, rec.size)
	})
}

func generate(w http.ResponseWriter, r *http.Request) {
	size, _ := strconv.Atoi(r.FormValue("size"))
	limit, _ := strconv.ParseInt(r.FormValue("limit"), 10, 64)
	if n, err := io.Copy(w, io.LimitReader(&broken{size}, limit)); err != nil && n == 0 {
		http.Error(w, "broken", http.StatusInternalServerError)
	}
}

func Run(e rig.Env) error {
	side := httptest.NewServer(logged(http.HandlerFunc(generate)))
	defer side.Close()
	for _, query := range []string{"limit=0", "limit=9", "size=600&limit=9000", "size=2048&limit=2048", "size=4096&limit=4096", "size=9000&limit=5000"} {
		reply, err := http.Get(side.URL + "?" + query)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(reply.Body)
		reply.Body.Close()
		fmt.Println(reply.Status, reply.ContentLength, reply.Header["Content-Type"], reply.Header["X-Late"], len(body), err)
	}
	return http.ListenAndServe(e.HTTP, logged(http.FileServer(http.Dir(e.Dir))))
}
