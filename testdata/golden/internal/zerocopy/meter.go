//go:build go1.22

package zerocopy

import "io"

// MeterReader is [io.TeeReader] for a meter, such as a progress bar, that uses
// only the length of what it is given. The result is a [Source].
//
// For the bytes that the kernel moves, the meter is given as many zeros, and
// its error is ignored.
func MeterReader(r io.Reader, meter io.Writer) io.Reader {
	return &meteredReader{io.TeeReader(r, meter), r, meter}
}

// MeterWriter is to [io.MultiWriter] as [MeterReader] is to io.TeeReader. The
// result is a [Destination].
func MeterWriter(w, meter io.Writer) io.Writer {
	return &meteredWriter{io.MultiWriter(w, meter), w, meter}
}

var zeros [bufferSize]byte

type meteredReader struct {
	io.Reader
	beneath io.Reader
	meter   io.Writer
}

func (m *meteredReader) ZeroCopySource() (self any, beneath io.Reader, moved func(int64)) {
	return m, m.beneath, func(n int64) { _, _ = m.meter.Write(zeros[:n]) }
}

type meteredWriter struct {
	io.Writer
	beneath, meter io.Writer
}

func (m *meteredWriter) ZeroCopyDestination() (self any, beneath io.Writer, moved func(int64)) {
	return m, m.beneath, func(n int64) { _, _ = m.meter.Write(zeros[:n]) }
}
