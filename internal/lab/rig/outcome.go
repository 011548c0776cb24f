package rig

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand"
	"slices"

	"github.com/zcvet/zcvet/internal/lab/observe"
)

// An Outcome is what one run of a program did.
type Outcome struct {
	Carrier   string // the call that moved the payload, or [observe.None]
	Calls     observe.Report
	Delivered []Delivery // in a fixed order
	Stdout    string
	Err       error // the program did not build, failed, or upset its client
}

// A Delivery is one stream that a peer or the output file received.
type Delivery struct {
	To     string // "sink", "file", "upload", "client", or a reply's status and framing
	Size   int
	Digest [sha256.Size]byte
	// Intact is the length of the unbroken stretch of the payload around its
	// middle that the stream holds, once any gzip is undone.
	Intact int
}

func (d Delivery) String() string {
	return fmt.Sprintf("%s: %d bytes (%.4x)", d.To, d.Size, d.Digest)
}

// ErrUserSpace is the error of a mended program that is right, but has no kernel path.
var ErrUserSpace = errors.New("copies through user space")

// Compare returns an error unless a mended program does all that it did
// before, and does it on a kernel path.
func Compare(before, after Outcome) error {
	switch {
	case before.Err != nil:
		return fmt.Errorf("the original: %w", before.Err)
	case after.Err != nil:
		return after.Err
	case !slices.Equal(after.Delivered, before.Delivered):
		return fmt.Errorf("delivers %v, was %v", after.Delivered, before.Delivered)
	case after.Stdout != before.Stdout:
		return fmt.Errorf("prints %q, was %q", after.Stdout, before.Stdout)
	case after.Carrier == observe.None:
		return ErrUserSpace
	}
	return nil
}

// DefaultPayloadSize is the size that the golden programs are written for.
const DefaultPayloadSize = 4 << 20

// A payload is what programs copy: bytes that look random, and never change.
type payload []byte

func newPayload(size int) payload {
	p := make(payload, size)
	rand.New(rand.NewSource(1)).Read(p)
	return p
}

func (p payload) describe(to string, stream []byte) Delivery {
	return Delivery{To: to, Size: len(stream), Digest: sha256.Sum256(stream), Intact: p.intactIn(stream)}
}

func (p payload) intactIn(stream []byte) int {
	if unzipper, err := gzip.NewReader(bytes.NewReader(stream)); err == nil {
		plain, _ := io.ReadAll(unzipper) // a broken stream comes out short
		return p.intactIn(plain)
	}
	middle := len(p) / 2
	at := bytes.Index(stream, p[middle:min(middle+16, len(p))])
	if at < 0 {
		return 0
	}
	before, after := 0, 0
	// Whole blocks first, which is many times quicker.
	const block = 4096
	for before+block <= min(middle, at) && bytes.Equal(p[middle-before-block:middle-before], stream[at-before-block:at-before]) {
		before += block
	}
	for after+block <= min(len(p)-middle, len(stream)-at) && bytes.Equal(p[middle+after:][:block], stream[at+after:][:block]) {
		after += block
	}
	for before < min(middle, at) && p[middle-1-before] == stream[at-1-before] {
		before++
	}
	for after < min(len(p)-middle, len(stream)-at) && p[middle+after] == stream[at+after] {
		after++
	}
	return before + after
}
