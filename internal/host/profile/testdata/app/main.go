// App profiles itself while it copies in several ways.
package main

import (
	"compress/gzip"
	"crypto/sha256"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime/pprof"
	"syscall"
	"time"
)

type counter[T any] struct {
	r io.Reader
	n int
}

func (c *counter[T]) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += n
	return n, err
}

// promoted has no frame of its own.
type promoted struct{ net.Conn }

type tagged struct{ w io.Writer }

func (t tagged) Write(p []byte) (int, error) { return t.w.Write(p) }

type scrambler struct{ r io.Reader }

func (s scrambler) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	for i := 1; i < n; i++ {
		p[i] ^= p[i-1] % 251
	}
	return n, err
}

func generic[T any](name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	io.Copy(c, &counter[T]{r: f}) // generic
}

func closures(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	call(func() {
		io.CopyN(c, f, 4<<20) // kernel
	})
	call(func() {
		io.CopyN(promoted{c}, f, 4<<20) // promoted
	})
}

//go:noinline
func call(f func()) { f() }

func started(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	go io.Copy(tagged{c}, f) // go
	time.Sleep(10 * time.Millisecond)
}

func loop(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	buf := make([]byte, 32<<10)
	for {
		n, err := f.Read(buf) // loop
		if err != nil {
			return
		}
		if _, err := c.Write(buf[:n]); err != nil {
			return
		}
	}
}

func noLoop(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	n, _ := f.Read(whole) // no loop
	c.Write(whole[:n])
}

var whole = make([]byte, 8<<20)

func reflected(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	w := reflect.ValueOf(tagged{c}).Interface().(io.Writer)
	io.Copy(w, f) // reflected
}

func hashed(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	io.Copy(io.MultiWriter(c, sha256.New()), f) // hashed
}

func zipped(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	io.Copy(gzip.NewWriter(c), f) // zipped
}

func scrambled(name, addr string) {
	f, c := open(name, addr)
	defer f.Close()
	defer c.Close()
	io.Copy(c, scrambler{f}) // scrambled
}

func open(name, addr string) (*os.File, net.Conn) {
	f, err := os.Open(name)
	check(err)
	c, err := net.Dial("tcp", addr)
	check(err)
	return f, c
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func cpu() time.Duration {
	var u syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// The arguments are a folder for the profile, and an address that discards what it is sent.
func main() {
	name, addr := filepath.Join(os.Args[1], "payload"), os.Args[2]
	check(os.WriteFile(name, whole, 0o600))
	out, err := os.Create(filepath.Join(os.Args[1], "cpu.pprof"))
	check(err)
	check(pprof.StartCPUProfile(out))
	for _, run := range []func(name, addr string){generic[map[string][]int], closures, closures, started, loop, noLoop, reflected, hashed, zipped, scrambled} {
		for start := cpu(); cpu()-start < 400*time.Millisecond; {
			run(name, addr)
		}
	}
	pprof.StopCPUProfile()
	check(out.Close())
}
