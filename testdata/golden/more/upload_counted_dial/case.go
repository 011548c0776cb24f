// Package upload_counted_dial uploads a file over a transport whose dialer
// wraps each connection.
//
//golden:kernel=none
package upload_counted_dial

import (
	"context"
	"net"
	"net/http"
	"os"
	"sync/atomic"

	"golden/rig"
)

type tracked struct {
	net.Conn
	open *atomic.Int32
}

func (t tracked) Close() error { t.open.Add(-1); return t.Conn.Close() }
func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	var open atomic.Int32
	c := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, addr string) (net.Conn, error) {
		c, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return nil, err
		}
		open.Add(1)
		return tracked{c, &open}, nil // want `hidden: tracked has no ReadFrom.*sendfile`
	}}}
	req, err := http.NewRequest(http.MethodPut, e.URL, f)
	if err != nil {
		return err
	}
	req.ContentLength = e.Size
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
