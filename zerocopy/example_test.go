package zerocopy_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zcvet/zcvet/zerocopy"
)

// A metered counts what it reads, and drops a peer that is silent for a minute.
type metered struct {
	net.Conn
	in atomic.Int64
}

func (c *metered) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(p)
	c.in.Add(int64(n))
	return n, err
}

// ZeroCopySource need not mention the deadline, since Read still does all the waiting.
func (c *metered) ZeroCopySource() (self any, beneath io.Reader, moved func(n int64)) {
	return c, c.Conn, func(n int64) { c.in.Add(n) }
}

// An upload is spliced to a file, with its count and its idle timeout intact.
func ExampleCopy() {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}
	defer ln.Close()
	go func() {
		if client, err := net.Dial("tcp", ln.Addr().String()); err == nil {
			_, _ = client.Write(make([]byte, 1<<20))
			client.Close()
		}
	}()
	conn, err := ln.Accept()
	if err != nil {
		log.Panic(err)
	}
	defer conn.Close()
	file, err := os.CreateTemp("", "upload")
	if err != nil {
		log.Panic(err)
	}
	defer os.Remove(file.Name())
	defer file.Close()

	src := &metered{Conn: conn}
	n, err := zerocopy.Copy(file, src)
	fmt.Println(n, src.in.Load(), err)
	// Output: 1048576 1048576 <nil>
}

// An accessLog counts the bytes of a reply.
type accessLog struct {
	http.ResponseWriter
	size int64
}

func (l *accessLog) Write(p []byte) (int, error) {
	n, err := l.ResponseWriter.Write(p)
	l.size += int64(n)
	return n, err
}

func (l *accessLog) ZeroCopyDestination() (self any, beneath io.Writer, moved func(n int64)) {
	return l, l.ResponseWriter, func(n int64) { l.size += n }
}

// Handler goes inside all middleware, right round the file server.
func ExampleHandler() {
	files := zerocopy.Handler(http.FileServer(http.Dir("public")))
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		logged := &accessLog{ResponseWriter: w}
		files.ServeHTTP(logged, r)
		log.Printf("%q: %d bytes", r.URL.Path, logged.size)
	})
}

func ExampleReply() {
	http.HandleFunc("/release.tar", func(w http.ResponseWriter, r *http.Request) {
		logged := &accessLog{ResponseWriter: w}
		http.ServeFile(zerocopy.Reply(logged), r, "release.tar")
		log.Printf("%q: %d bytes", r.URL.Path, logged.size)
	})
}

// A loop keeps its own work, and lets the kernel take any backlog.
func ExampleMove() {
	var src io.Reader = strings.NewReader("most often a file or a connection")
	var dst io.Writer = new(bytes.Buffer)

	var total int64
	for buf := make([]byte, 32<<10); ; {
		n, readErr := src.Read(buf)
		if _, err := dst.Write(buf[:n]); err != nil {
			log.Panic(err)
		}
		total += int64(n)
		if readErr != nil {
			fmt.Println(total, readErr)
			return
		}
		if n == len(buf) {
			moved, err := zerocopy.Move(dst, src)
			total += moved
			if err != nil {
				log.Panic(err)
			}
		}
	}
	// Output: 33 EOF
}

// An allowance takes so many bytes and no more.
type allowance struct {
	w    io.Writer
	left int64
}

func (a *allowance) Write(p []byte) (int, error) {
	if int64(len(p)) > a.left {
		return 0, errors.New("over quota")
	}
	n, err := a.w.Write(p)
	a.left -= int64(n)
	return n, err
}

func (a *allowance) ZeroCopyDestination() (self any, beneath io.Writer, moved func(n int64)) {
	return a, zerocopy.LimitWriter(a.w, a.left), func(n int64) { a.left -= n }
}

// The limit keeps the kernel within the quota, and Write reports the excess.
func ExampleLimitWriter() {
	_, err := zerocopy.Copy(&allowance{w: io.Discard, left: 4}, strings.NewReader("too long"))
	fmt.Println(err)
	// Output: over quota
}
