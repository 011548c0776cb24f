package rig

import (
	"context"
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/zcvet/zcvet/internal/ref/refserver"
)

const (
	anyPort     = "127.0.0.1:0"
	payloadName = "payload.bin"
)

// An origin holds the peers that only send. They are the reference server,
// and all runs share them.
type origin struct {
	dir       string
	payload   payload
	tcp, unix string // addresses that send the payload
	tls       *tls.Config

	cancel  context.CancelFunc
	serving sync.WaitGroup
}

func startOrigin(dir string, p payload) (*origin, error) {
	file := filepath.Join(dir, payloadName)
	if err := os.WriteFile(file, p, 0o644); err != nil {
		return nil, err
	}
	certificate, err := refserver.SelfSigned()
	if err != nil {
		return nil, err
	}
	stream, err := refserver.NewFile(refserver.Raw, file, refserver.Options{})
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(context.Background())
	o := &origin{dir: dir, payload: p, tls: &tls.Config{Certificates: []tls.Certificate{*certificate}}, cancel: cancel}
	for _, peer := range []struct {
		server           refserver.Server
		network, address string
		bound            *string
	}{
		{stream, "tcp", anyPort, &o.tcp},
		{stream, "unix", filepath.Join(dir, "source"), &o.unix},
	} {
		ln, err := net.Listen(peer.network, peer.address)
		if err != nil {
			o.stop()
			return nil, err
		}
		*peer.bound = ln.Addr().String()
		// If it fails, so do the programs that dial it.
		o.serving.Go(func() { _ = peer.server.Serve(ctx, ln) })
	}
	return o, nil
}

func (o *origin) stop() {
	o.cancel()
	o.serving.Wait()
}
