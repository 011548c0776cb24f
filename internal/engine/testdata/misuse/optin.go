package misuse

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
)

func ReadsWhole(from, to string) error {
	content, err := os.ReadFile(from) // want `readall: os.ReadFile holds the whole file in memory, only for os.WriteFile`
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}

func RepliesWhole(w http.ResponseWriter, f *os.File) {
	content, _ := io.ReadAll(f) // want `readall`
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = w.Write(content)
}

func Caches(name string, conns []net.Conn) {
	content, _ := os.ReadFile(name)
	for _, conn := range conns {
		_, _ = conn.Write(content)
	}
}

func PutsBack(name string, change func()) {
	content, _ := os.ReadFile(name)
	change()
	_ = os.WriteFile(name, content, 0o644)
}

func DropsReadAhead(w http.ResponseWriter, backend io.Writer) {
	conn, rw, _ := w.(http.Hijacker).Hijack() // want `hijack: the bytes that the server has read ahead`
	defer conn.Close()
	fmt.Fprint(rw, "HTTP/1.1 200 OK\r\n\r\n")
	_ = rw.Flush()
	relay := func(dst io.Writer, src io.Reader) { _, _ = io.Copy(dst, src) }
	relay(backend, conn)
}

func DrainsReadAhead(w http.ResponseWriter, backend io.Writer) {
	conn, rw, _ := http.NewResponseController(w).Hijack()
	defer conn.Close()
	_, _ = io.CopyN(backend, rw, int64(rw.Reader.Buffered()))
	_, _ = io.Copy(backend, conn)
}

func OnlyWrites(w http.ResponseWriter, backend io.Reader) {
	conn, _, _ := w.(http.Hijacker).Hijack()
	_, _ = io.Copy(conn, backend)
}

func JoinsParts(name, part string) {
	whole, _ := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0) // want `needed: the file is opened with O_APPEND.*cannot use copy_file_range`
	f, _ := os.Open(part)
	_, _ = io.Copy(whole, f)
}
