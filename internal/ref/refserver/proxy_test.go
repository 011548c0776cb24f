package refserver

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// connectThrough returns the two ends of a connection through a new proxy.
func connectThrough(t *testing.T, v variant, upstreamNetwork string, opts Options) (client, upstream net.Conn) {
	ln := listen(t, upstreamNetwork)
	srv, err := NewProxy(v.mode, AddrOf(ln), opts)
	require.NoError(t, err)
	var r rig
	r.serve(t, srv, listen(t, v.network))
	client, err = r.dial()
	require.NoError(t, err)
	upstream, err = ln.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { client.Close(); upstream.Close() })
	require.NoError(t, upstream.SetDeadline(time.Now().Add(patience)))
	return client, upstream
}

// sendAndHalfClose checks that to gets the bytes, and then the end of them.
func sendAndHalfClose(t *testing.T, from, to net.Conn, data []byte) {
	sent := make(chan error, 1)
	go func() {
		_, err := from.Write(data)
		if err == nil {
			err = closeWrite(from)
		}
		sent <- err
	}()
	require.NoError(t, compare(to, data, 0))
	require.NoError(t, <-sent)
}

func TestProxyPassesOnHalfCloses(t *testing.T) {
	for _, network := range []string{"tcp", "unix"} {
		together(t, variants("proxy"), func(t *testing.T, v variant) {
			client, upstream := connectThrough(t, v, network, Options{})
			sendAndHalfClose(t, client, upstream, large)
			sendAndHalfClose(t, upstream, client, large[1:])

			client, upstream = connectThrough(t, v, network, Options{})
			sendAndHalfClose(t, upstream, client, large[2:])
			sendAndHalfClose(t, client, upstream, large[3:])
		})
	}
}

func TestOnlyAMeteredProxyDropsAQuietConnection(t *testing.T) {
	const timeout = 500 * time.Millisecond
	together(t, variants("proxy"), func(t *testing.T, v variant) {
		client, upstream := connectThrough(t, v, "tcp", Options{Timeout: timeout})
		if v.mode == Metered || v.mode == ZeroCopy {
			_, err := client.Read(make([]byte, 1))
			assert.Error(t, err)
			assert.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the test gave up first")
			return
		}
		time.Sleep(5 * timeout / 2)
		sendAndHalfClose(t, client, upstream, large[:10])
		sendAndHalfClose(t, upstream, client, large[:20])
	})
}

func TestProxyPassesOnAReset(t *testing.T) {
	for _, mode := range ProxyModes {
		client, upstream := connectThrough(t, variant{"proxy", mode, "tcp"}, "tcp", Options{})
		abort(upstream)
		_, err := io.ReadAll(client)
		assert.Error(t, err, mode)
		assert.NotErrorIs(t, err, os.ErrDeadlineExceeded, mode)
	}
}

func TestProxyOutlivesADeadUpstream(t *testing.T) {
	ln := listen(t, "unix") // unlike a port, its name cannot fall to someone else
	upstream := AddrOf(ln)
	ln.Close()
	srv, err := NewProxy(Raw, upstream, Options{})
	require.NoError(t, err)
	var proxy, origin rig
	proxy.serve(t, srv, listen(t, "tcp"))

	err = proxy.fetch(nil)
	assert.Error(t, err)
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)

	ln, err = net.Listen(upstream.Network, upstream.Address)
	require.NoError(t, err)
	srv, err = NewFile(Raw, writeFile(t, large), Options{})
	require.NoError(t, err)
	origin.serve(t, srv, ln)
	assert.NoError(t, proxy.fetch(large))
}
