// Package upload_client_method uploads through an API client, whose method
// takes any reader, and passes it a counter.
//
//golden:kernel=none
package upload_client_method

import (
	"context"
	"io"
	"os"

	"golden/more/upload_client_method/store"
	"golden/rig"
)

type meter struct {
	r io.Reader
	n int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.n += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	return store.New(e.URL).Put(context.Background(), &meter{r: f}, e.Size) // want `hidden: \*meter hides.*sendfile`
}
