// Package hijackwrite hijacks the connection and sends a file through the
// returned buffer. Its writer sits right on the TCP connection, and no
// chunking applies.
//
//golden:kernel=sendfile
package hijackwrite

import (
	"fmt"
	"io"
	"net/http"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		conn, rw, err := http.NewResponseController(w).Hijack()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer conn.Close()
		fmt.Fprint(rw, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
		n, err := io.Copy(rw, f)
		fmt.Println(n, err, rw.Flush())
	}))
}
