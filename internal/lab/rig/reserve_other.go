//go:build !linux

package rig

import (
	"io"

	"github.com/zcvet/zcvet/internal/lab/observe"
)

func reservePort() (addr string, reservation io.Closer, err error) {
	return "", nil, observe.ErrUnavailable
}
