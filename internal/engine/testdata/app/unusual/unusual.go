// Package unusual puts wrappers on in cases that seldom arise, and next to each in one that does.
package unusual

import (
	"bufio"
	"embed"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/fcgi"
	"os"
	"runtime"
)

type plain struct{ io.Reader }

func bySystem(goos string) {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	var r io.Reader = f
	if goos == "darwin" {
		r = plain{f}
	}
	io.Copy(out, r)
}

func onLinux(goos string) {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	var r io.Reader = f
	if goos != "windows" {
		r = plain{f} // want `hidden: plain has no WriteTo`
	}
	io.Copy(out, r)
}

func isPlan9() bool { return runtime.GOOS == "plan9" }

func byHelper() {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	if isPlan9() {
		io.Copy(out, plain{f})
	}
}

func byModeBit() {
	f, _ := os.Open("big")
	out, _ := os.Create("copy")
	if info, _ := f.Stat(); info.Mode()&fs.ModeDir != 0 {
		io.Copy(out, plain{f})
	}
}

func earlyBytes(a, b *net.TCPConn, ahead *bufio.Reader) {
	if ahead.Buffered() == 0 {
		io.Copy(a, b)
	} else {
		io.Copy(a, plain{b})
	}
}

func afterEarlyBytes(a, b *net.TCPConn, ahead *bufio.Reader) {
	if n := ahead.Buffered(); n > 0 {
		io.CopyN(a, ahead, int64(n))
	}
	io.Copy(a, plain{b}) // want `hidden: plain has no WriteTo`
}

func folderOnly(name string) {
	f, _ := os.Open(name)
	out, _ := os.Create("copy")
	var r io.Reader = f
	if info, _ := os.Lstat(name); info.IsDir() {
		r = plain{f}
	}
	io.Copy(out, r)
}

func insideFolder(dir, name string) {
	if info, _ := os.Stat(dir); info.IsDir() {
		f, _ := os.Open(name)
		out, _ := os.Create("copy")
		io.Copy(out, plain{f}) // want `hidden: plain has no WriteTo`
	}
}

//go:embed unusual.go
var compiled embed.FS

func livePages(live bool) {
	var pages fs.FS = compiled
	if live {
		pages = os.DirFS("pages")
	}
	http.ListenAndServe("", http.FileServerFS(pages))
}

type recorder struct{ http.ResponseWriter }

func byProtocol() {
	http.ListenAndServe("", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r = r.Clone(r.Context()); r.ProtoMajor > 1 {
			w = recorder{w}
		}
		http.ServeFile(w, r, "big")
	}))
}

func overFastCGI(l net.Listener) {
	fcgi.Serve(l, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(recorder{w}, r, "big") }))
}

func packets(d *net.Dialer) {
	f, _ := os.Open("big")
	c, _ := net.ListenUnixgram("unixgram", nil)
	io.Copy(c, plain{f})
}
