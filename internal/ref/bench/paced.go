package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"time"
)

// A pacer is both the upstream of a proxy and its client. It sends a piece a
// little after the one before has come through, so that the proxy waits for each,
// however busy the machine is.
type pacer struct {
	upstream     *net.TCPListener
	piece, count int
}

const pause = 50 * time.Microsecond // the timer may make it a millisecond

// relay sends all the pieces through the proxy s, and checks them.
func (p *pacer) relay(ctx context.Context, s *server) error {
	deadline := time.Now().Add(time.Minute + time.Duration(p.count)*10*time.Millisecond)
	client, err := new(net.Dialer).DialContext(ctx, "tcp", s.addr)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := p.upstream.SetDeadline(deadline); err != nil {
		return err
	}
	sender, err := p.upstream.Accept()
	if err != nil {
		return err
	}
	defer sender.Close()
	defer context.AfterFunc(ctx, func() { client.Close() })()
	if err := errors.Join(client.SetDeadline(deadline), sender.SetDeadline(deadline)); err != nil {
		return err
	}

	sent, got := make([]byte, p.piece), make([]byte, p.piece)
	_, _ = rand.Read(sent) // never fails
	for range p.count {
		if _, err := sender.Write(sent); err != nil {
			return err
		}
		if _, err := io.ReadFull(client, got); err != nil {
			return err
		}
		if !bytes.Equal(got, sent) {
			return errors.New("relayed the wrong bytes")
		}
		time.Sleep(pause)
	}
	return nil
}
