package bench

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"time"
)

// A Client is a way to receive. On loopback it bears on the server's cost.
type Client string

const (
	// Discard drops the bytes in the kernel, with MSG_TRUNC. As with a network
	// card, nothing on this machine reads them after the server.
	Discard Client = "discard"
	// Copy reads the bytes into a buffer.
	Copy Client = "copy"
)

var clients = []Client{Discard, Copy}

// receiveBuffer serves every transfer: there is one at a time.
var receiveBuffer [1 << 20]byte

// drain receives until conn ends, and counts the bytes.
func (c Client) drain(conn net.Conn, prefix []byte) (int64, error) {
	var n int64
	var err error
	if c == Discard {
		n, err = discard(conn.(*net.TCPConn), receiveBuffer[:])
	} else {
		n, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{conn}, receiveBuffer[:])
	}
	return int64(len(prefix)) + n, err
}

// verify makes one transfer and checks its bytes.
func (s *server) verify(ctx context.Context) error {
	sum := crc32.NewIEEE()
	err := s.fetch(ctx, func(conn net.Conn, prefix []byte) (int64, error) {
		sum.Write(prefix)
		n, err := io.Copy(sum, conn)
		return int64(len(prefix)) + n, err
	})
	if err == nil && sum.Sum32() != s.file.sum {
		return fmt.Errorf("%s sent the wrong bytes", s.subject)
	}
	return err
}

// fetch makes one transfer and checks its length. The payload is prefix, which
// came with the HTTP header, and then all of conn.
func (s *server) fetch(ctx context.Context, receive func(conn net.Conn, prefix []byte) (int64, error)) (err error) {
	defer func() {
		if err != nil {
			err = s.explain(err)
		}
	}()
	tcp, err := new(net.Dialer).DialContext(ctx, "tcp", s.addr)
	if err != nil {
		return err
	}
	defer tcp.Close()
	defer context.AfterFunc(ctx, func() { tcp.Close() })()
	// A second a MiB is far too slow for anything but a server that hangs.
	if err := tcp.SetDeadline(time.Now().Add(time.Minute + time.Duration(s.file.size>>20)*time.Second)); err != nil {
		return err
	}

	conn, prefix := tcp, []byte(nil)
	switch {
	case s.subject.isTLS():
		// The server is our own child on loopback, with a certificate made just now.
		conn = tls.Client(tcp, &tls.Config{InsecureSkipVerify: true})
	case s.subject.isHTTP():
		prefix, err = request(conn, filepath.Base(s.file.path))
		if err != nil {
			return err
		}
	}
	n, err := receive(conn, prefix)
	if err == nil && n != s.file.size {
		return fmt.Errorf("got %d bytes of %d", n, s.file.size)
	}
	return err
}

// request asks for a file and reads the reply's header. It returns the part of
// the body that came with it. An http.Client would not give up the socket.
func request(conn net.Conn, name string) ([]byte, error) {
	if _, err := fmt.Fprintf(conn, "GET /%s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n", name); err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(conn)
	resp, err := http.ReadResponse(buffered, nil)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("replied %s", resp.Status)
	}
	return buffered.Peek(buffered.Buffered())
}
