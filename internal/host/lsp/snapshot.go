package lsp

import (
	"context"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// A snapshot is the editor's text at one moment.
type snapshot struct {
	docs   documents
	pause  time.Duration   // to wait before analysing it
	ctx    context.Context // ends when a newer snapshot replaces it
	cancel context.CancelFunc

	analysed chan struct{} // closed once outcome is set
	outcome  *driver.Outcome
}

func newSnapshot(ctx context.Context, docs documents, pause time.Duration) *snapshot {
	snap := &snapshot{docs: docs, pause: pause, analysed: make(chan struct{})}
	snap.ctx, snap.cancel = context.WithCancel(ctx)
	return snap
}

func (s *server) current() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

// update replaces the latest snapshot, and cancels the work on it.
func (s *server) update(docs documents, pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest.cancel()
	s.latest = newSnapshot(s.ctx, docs, pause)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// work analyses and publishes each snapshot that lasts long enough.
func (s *server) work(w *workspace) {
	p := &publisher{server: s}
	for {
		select {
		case <-s.wake:
		case <-s.ctx.Done():
			return
		}
		snap := s.current()
		if snap.outcome != nil {
			continue // woken twice for one snapshot
		}
		select {
		case <-time.After(snap.pause):
		case <-snap.ctx.Done():
			continue
		}
		s.analysing.Lock()
		outcome, problems := w.analyze(snap.ctx, snap.docs.overlay())
		s.analysing.Unlock()
		if snap.ctx.Err() != nil {
			continue
		}
		snap.outcome = outcome
		close(snap.analysed)
		p.publish(snap, problems)
	}
}

// await returns the latest snapshot once it is analysed. Other messages are
// handled meanwhile.
func (s *server) await(ctx context.Context, path string) (*snapshot, error) {
	snap := s.current()
	asked := snap.docs[path].version
	jsonrpc2.Async(ctx)
	for {
		select {
		case <-snap.analysed:
			return snap, nil
		case <-ctx.Done():
			return nil, protocol.ErrRequestCancelled
		case <-snap.ctx.Done():
			newer := s.current()
			if newer == snap || newer.docs[path].version != asked {
				return nil, protocol.ErrContentModified // the request's positions are stale
			}
			snap = newer
		}
	}
}
