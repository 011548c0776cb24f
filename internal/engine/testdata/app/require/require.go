// Package require pins copies with //zcvet:require. Its wrapper needs the
// bytes, so no other check reports it.
package require

import (
	"crypto/sha256"
	"crypto/tls"
	"io"
	"net"
	"os"
	"reflect"
	"strings"

	"example.com/app/require/hot"
)

func ends() (net.Conn, *os.File) {
	conn, _ := net.Dial("tcp", "127.0.0.1:9")
	f, _ := os.Open("big")
	return conn, f
}

func hashed(r io.Reader) io.Reader { return io.TeeReader(r, sha256.New()) }

func Statements() {
	conn, f := ends()
	io.Copy(conn, f) //zcvet:require

	//zcvet:require
	io.Copy(conn, hashed(f)) // want `require: .*runs in user space: io.TeeReader`
	io.Copy(conn, hashed(f))

	//zcvet:require //nolint:errcheck
	if _, err := io.Copy(conn, hashed(f)); err != nil { // want `require: .*runs in user space`
		return
	}
}

//zcvet:require
func Holds() {
	conn, f := ends()
	io.Copy(conn, f)
	io.CopyN(conn, f, 1<<20)
}

//zcvet:require
func OneOfTwoFails() {
	conn, f := ends()
	io.Copy(conn, f)
	io.Copy(conn, hashed(f)) // want `require: .*runs in user space`
}

//zcvet:require
func ThroughCallee() {
	conn, f := ends()
	sendHashed(conn, f)
}

func sendHashed(conn net.Conn, f *os.File) {
	io.Copy(conn, hashed(f)) // want `require: .*runs in user space`
}

//zcvet:require
func send(dst io.Writer, src io.Reader) { io.Copy(dst, src) }

func Callers() {
	conn, f := ends()
	send(conn, f)
	send(conn, hashed(f)) // want `require: .*\(require.go:\d+\).*runs in user space`
}

func CallersElsewhere() {
	conn, f := ends()
	hot.Send(conn, f)
	hot.Send(tls.Client(conn, nil), f) // want `require: .*\(hot.go:\d+\).*runs in user space: \*tls.Conn`
	hot.Copy(conn, f)
	hot.Copy(conn, hashed(f)) // want `require: .*\(hot.go:\d+\).*runs in user space`
}

func Unknown(v reflect.Value) {
	conn, _ := ends()
	//zcvet:require
	io.Copy(conn, v.Interface().(io.Reader)) // want `require: .*is unknown: \w`
}

func NoPath() {
	r, _, _ := os.Pipe()
	conn, _ := ends()
	//zcvet:require
	io.Copy(conn, r) // want `require: .*runs in user space`
}

func Accepted() {
	conn, f := ends()
	//zcvet:require
	io.Copy(conn, hashed(f)) //zcvet:ignore until the hash moves elsewhere
}

// Each cause is a finding of its own, so accepting one does not accept the next.
func AcceptedOnce() {
	conn, f := ends()
	first := io.TeeReader(f, sha256.New()) //zcvet:ignore until the hash moves elsewhere
	next := tls.Client(conn, nil)          // want `require: .*runs in user space: \*tls.Conn encrypts`
	//zcvet:require
	io.Copy(next, first)
}

func AcceptedAtTheCopy() {
	conn, f := ends()
	next := tls.Client(conn, nil) // want `require: .*runs in user space: \*tls.Conn encrypts`
	//zcvet:require
	io.Copy(next, io.TeeReader(f, sha256.New())) //zcvet:ignore until the hash moves elsewhere
}

// With every cause in another package, an ignore is about the whole call.
func AcceptedCall() {
	conn, f := ends()
	r := hot.Summed(f)
	hot.Copy(conn, r) //zcvet:ignore this caller needs the sum
}

type (
	disk   struct{}
	memory struct{}
	summed struct{}
)

func (disk) Open() io.Reader   { _, f := ends(); return f }
func (memory) Open() io.Reader { return strings.NewReader("small") }
func (summed) Open() io.Reader {
	_, f := ends()
	return io.TeeReader(f, sha256.New())
}

func BehindAnInterface(inMemory bool) {
	conn, _ := ends()
	var store hot.Store = disk{}
	if inMemory {
		store = memory{}
	}
	hot.Serve(conn, store)
	hot.Serve(conn, summed{}) // want `require: .*\(hot.go:\d+\).*runs in user space: io.TeeReader`
}

func OnlyMemory() {
	conn, _ := ends()
	//zcvet:require
	io.Copy(conn, strings.NewReader("small")) // want `require: .*runs in user space`
}

//zcvet:require // want `require: .*covers no copy`
func Nothing() {
	conn, _ := ends()
	conn.Close() //zcvet:require // want `require: .*covers no copy`
}

//zcvet:require // want `require: .*covers no copy`
type NotCode struct{}

//zcvet:required // want `directive: unknown directive "zcvet:required"`
func Misspelt() {}
