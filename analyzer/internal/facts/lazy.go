package facts

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"sync"
)

// A lazy is a value that is made, or decoded, when it is first used. It may be nil.
type lazy[T any] struct {
	once  sync.Once
	make  func() *T
	value *T

	encoding sync.Once
	data     []byte // empty for nil
	err      error
}

func (l *lazy[T]) get() *T {
	l.once.Do(func() { l.value, l.make = l.make(), nil })
	return l.value
}

func (l *lazy[T]) GobEncode() ([]byte, error) {
	l.encoding.Do(func() {
		if value := l.get(); value != nil {
			var buf bytes.Buffer
			l.err = gob.NewEncoder(&buf).Encode(value)
			l.data = buf.Bytes()
		}
	})
	return l.data, l.err
}

func (l *lazy[T]) GobDecode(data []byte) error {
	l.encoding.Do(func() { l.data = bytes.Clone(data) })
	l.from(func() []byte { return l.data })
	return nil
}

// from makes the value come from an encoding.
func (l *lazy[T]) from(load func() []byte) {
	l.make = func() *T { return decode[T](load()) }
}

func decode[T any](data []byte) *T {
	if len(data) == 0 {
		return nil
	}
	value := new(T)
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(value); err != nil {
		// Drivers key their caches on the binary, so this one wrote it.
		panic(fmt.Errorf("decoding a summary: %w", err))
	}
	if linked, ok := any(value).(interface{ Link() }); ok {
		linked.Link()
	}
	return value
}
