package skipped

import (
	"io"
	"net/http"
)

type unsized struct {
	http.ResponseWriter
	io.ReaderFrom
}

func (u unsized) Write(p []byte) (int, error) {
	u.Header().Del("Etag")
	return u.ResponseWriter.Write(p)
}

// ServeFile calls WriteHeader first, so what Write does to the header is of no account.
func ServeUnsized() error {
	return http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(unsized{w, w.(io.ReaderFrom)}, r, "a")
	}))
}
