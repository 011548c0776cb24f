// Package rewrite changes a user's files so that none can be lost.
//
// Every new text is first written to a hidden draft beside its file. Only when
// all are on disk, and no file has changed meanwhile, are they renamed into
// place. So a full disk changes nothing, and a kill leaves each file wholly old
// or wholly new.
//
// google/renameio does this for one file, but not on Windows, and it replaces a symbolic link.
package rewrite

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Change gives a file new text.
type Change struct {
	Path string
	Old  []byte // the text that New was made from; nil if the file is to be created, with its folders
	New  []byte
}

// ErrChanged is wrapped by the error for a file that no longer has its old text.
var ErrChanged = errors.New("has changed since zcvet read it; run the command again")

// Replace gives a file new text, whatever it has now.
func Replace(path string, text []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, text, 0) // a rename would replace /dev/null itself
	}
	old, err := read(path)
	if err != nil {
		return err
	}
	return Apply(Change{path, old, text})
}

// read returns nil if there is no such file.
func read(path string) ([]byte, error) {
	text, err := os.ReadFile(path) // not nil for an empty file
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Apply makes all the changes or, unless its error says otherwise, none. A file
// keeps its mode, and its owner where that is allowed. A symbolic link stays a link.
func Apply(changes ...Change) error {
	var t transaction
	defer t.cleanUp()
	if err := t.prepare(changes); err != nil {
		return fmt.Errorf("no file was changed: %w", err)
	}
	for i, d := range t.drafts {
		if err := os.Rename(d.name, d.target); err != nil {
			return fmt.Errorf("%d of %d files were changed: %w", i, len(t.drafts), err)
		}
	}
	return nil
}

// A transaction is what has been put on disk so far.
type transaction struct {
	drafts  []draft
	folders []string // that it made, parents first
}

type draft struct {
	Change
	name   string
	target string // Path, with its links followed
}

func (t *transaction) prepare(changes []Change) error {
	// New files go first, since the changed ones may import them.
	for _, created := range []bool{true, false} {
		for _, c := range changes {
			if created != (c.Old == nil) {
				continue
			}
			if err := t.add(c); err != nil {
				return err
			}
		}
	}
	// This comes last, to leave an editor the least time in which to save.
	for _, d := range t.drafts {
		now, err := read(d.target)
		if err != nil {
			return err
		}
		if (now == nil) != (d.Old == nil) || !bytes.Equal(now, d.Old) {
			return fmt.Errorf("%s %w", d.Path, ErrChanged)
		}
	}
	return nil
}

// add writes the draft of a change.
func (t *transaction) add(c Change) error {
	if err := t.makeFolder(filepath.Dir(c.Path)); err != nil {
		return err
	}
	target, err := followLinks(c.Path)
	if err != nil {
		return err
	}
	for _, d := range t.drafts {
		if d.target == target && !bytes.Equal(d.New, c.New) {
			return fmt.Errorf("%s and %s are one file, and would get different text", d.Path, c.Path)
		}
	}
	old, err := statWritable(target)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // until it has the old one's
	}
	name := filepath.Join(filepath.Dir(target), ".zcvet-"+rand.Text())
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		t.drafts = append(t.drafts, draft{c, name, target})
		err = errors.Join(fill(f, c.New, old), f.Close())
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("writing %s: %w", c.Path, failed.Err) // the draft's name would mean nothing
	}
	return err
}

func fill(f *os.File, text []byte, old fs.FileInfo) error {
	if _, err := f.Write(text); err != nil {
		return err
	}
	if old != nil {
		keepOwner(f, old)
		if err := f.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	return f.Sync()
}

// statWritable describes a file, or returns nil if there is none. It refuses one that is read-only, as a rename would not.
func statWritable(path string) (fs.FileInfo, error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Stat()
}

// followLinks is like [filepath.EvalSymlinks], for a file that need not exist.
func followLinks(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return target, err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	next, _ := os.Readlink(path) // empty unless it is a link to nothing
	switch {
	case next == "":
		return filepath.Join(dir, filepath.Base(path)), nil
	case filepath.IsAbs(next):
		return followLinks(next)
	}
	return followLinks(filepath.Join(dir, next))
}

// makeFolder is like [os.MkdirAll], and notes what it makes.
func (t *transaction) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	t.folders = append(t.folders, dir)
	return nil
}

// cleanUp removes the drafts that were not renamed, and the new folders that are still empty.
func (t *transaction) cleanUp() {
	for _, d := range t.drafts {
		_ = os.Remove(d.name)
	}
	for _, dir := range slices.Backward(t.folders) {
		_ = os.Remove(dir)
	}
}
