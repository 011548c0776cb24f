package facts

import (
	"bytes"
	"compress/flate"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"
)

// A lazy is a value that is made, or decoded, when it is first used. It may be nil.
type lazy[T any] struct {
	once  sync.Once
	make  func() *T
	value *T

	packing sync.Once
	packed  []byte
	err     error
}

func (l *lazy[T]) get() *T {
	l.once.Do(func() { l.value, l.make = l.make(), nil })
	return l.value
}

// encode returns the encoding of the value, which is empty for nil.
func (l *lazy[T]) encode() ([]byte, error) {
	var buf bytes.Buffer
	var err error
	if value := l.get(); value != nil {
		err = gob.NewEncoder(&buf).Encode(value)
	}
	return buf.Bytes(), err
}

// GobEncode compresses the encoding, since go vet copies it into the fact of every importer.
func (l *lazy[T]) GobEncode() ([]byte, error) {
	l.packing.Do(func() {
		l.packed, l.err = l.encode()
		if len(l.packed) > 0 && l.err == nil {
			l.packed, l.err = pack(l.packed)
		}
	})
	return l.packed, l.err
}

// GobDecode only keeps the data, which most importers just pass on.
func (l *lazy[T]) GobDecode(data []byte) error {
	l.packing.Do(func() { l.packed = bytes.Clone(data) })
	l.make = func() *T {
		if len(l.packed) == 0 {
			return nil
		}
		return decode[T](flate.NewReader(bytes.NewReader(l.packed)))
	}
	return nil
}

// packers saves the megabyte that a flate.Writer takes.
var packers = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression) // only the level can be wrong
	return w
}}

func pack(data []byte) ([]byte, error) {
	var buf bytes.Buffer
	w := packers.Get().(*flate.Writer)
	defer packers.Put(w)
	w.Reset(&buf)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return buf.Bytes(), err
}

// from makes the value come from what encode has returned.
func (l *lazy[T]) from(load func() []byte) {
	l.make = func() *T {
		if data := load(); len(data) > 0 {
			return decode[T](bytes.NewReader(data))
		}
		return nil
	}
}

func decode[T any](r io.Reader) *T {
	value := new(T)
	if err := gob.NewDecoder(r).Decode(value); err != nil {
		// Drivers key their caches on the binary, so this one wrote it.
		panic(fmt.Errorf("decoding a summary: %w", err))
	}
	if linked, ok := any(value).(interface{ Link() }); ok {
		linked.Link()
	}
	return value
}
